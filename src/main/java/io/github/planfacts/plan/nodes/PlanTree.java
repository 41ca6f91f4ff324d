package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The ways up and down a plan. None of them recurses, so a plan may be of any depth. */
public final class PlanTree {
  private PlanTree() {}

  /** The nodes that build the bitmap of a Bitmap Heap Scan, a BitmapAnd or a BitmapOr. */
  public static List<PlanNode> bitmapsOf(PlanNode node) {
    return node.children().stream().filter(child -> child.kind().buildsBitmap()).toList();
  }

  /** A scan, and the nodes right below it that build its bitmap. */
  public static List<PlanNode> withBitmaps(PlanNode scan) {
    List<PlanNode> all = new ArrayList<>(List.of(scan));
    all.addAll(bitmapsOf(scan));
    return all;
  }

  /** The columns in the conditions by which a scan searches its indexes. */
  public static List<String> searchedColumns(PlanNode scan) {
    return withBitmaps(scan).stream()
        .flatMap(node -> node.clauses(Qual.INDEX_COND).stream())
        .flatMap(clause -> clause.tree().columns())
        .toList();
  }

  /** The Bitmap Heap Scan that a node builds a bitmap for, or else the node itself. */
  public static PlanNode scanServedBy(PlanNode node) {
    PlanNode scan = node;
    while (scan.kind().buildsBitmap() && scan.parent().isPresent()) {
      scan = scan.parent().get();
    }
    return scan;
  }

  /** The node, its first input, that one's first input, and so on to a scan or a leaf. */
  public static List<PlanNode> drivingPath(PlanNode node) {
    List<PlanNode> path = new ArrayList<>(List.of(node));
    for (PlanNode next = node; !next.scansTable() && !next.inputs().isEmpty(); path.add(next)) {
      next = next.inputs().get(0);
    }
    return path;
  }

  public static Optional<PlanNode> drivingScan(PlanNode node) {
    List<PlanNode> path = drivingPath(node);
    return Optional.of(path.get(path.size() - 1)).filter(PlanNode::scansTable);
  }

  /** The node and all below it. */
  public static List<PlanNode> subtree(PlanNode node) {
    List<PlanNode> all = new ArrayList<>(List.of(node));
    for (int at = 0; at < all.size(); at++) {
      all.addAll(all.get(at).children());
    }
    return all;
  }

  /** The node and those above it, up to the top of its own query or subquery. */
  public static List<PlanNode> upFrom(PlanNode node) {
    List<PlanNode> path = new ArrayList<>(List.of(node));
    for (PlanNode next = node; !next.isSubplan() && next.parent().isPresent(); path.add(next)) {
      next = next.parent().get();
    }
    return path;
  }

  /** The subplan that the node is part of. This is empty in the statement's own query. */
  public static Optional<Subplan> subplanAround(PlanNode node) {
    List<PlanNode> path = upFrom(node);
    return Subplan.of(path.get(path.size() - 1));
  }
}
