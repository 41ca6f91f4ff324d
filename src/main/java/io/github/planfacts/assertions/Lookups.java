package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.plan.PlanNode;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells a scan that goes straight to its rows from one that walks a whole index. */
final class Lookups {
  private Lookups() {}

  static boolean isLookup(PlanNode scan, Scans scans) {
    return searches(scan, scan.text("Alias").orElse(""), scans);
  }

  private static boolean searches(PlanNode node, String alias, Scans scans) {
    Stream<PlanNode> bitmaps =
        node.children().stream()
            .filter(child -> child.type().startsWith("Bitmap") && child.relation().isEmpty());
    return switch (node.type()) {
      case "Bitmap Heap Scan", "BitmapAnd" ->
          bitmaps.anyMatch(child -> searches(child, alias, scans));
      case "BitmapOr" -> bitmaps.allMatch(child -> searches(child, alias, scans));
      default -> node.index().isPresent() && narrowsIndex(node, alias, scans.indexOf(node));
    };
  }

  /** A partial index that matches needs no condition. A B-tree needs one on its first column. */
  private static boolean narrowsIndex(
      PlanNode node, String alias, Optional<Origin.Relation> index) {
    if (index.filter(Origin.Relation::partial).isPresent()) {
      return true;
    }
    String firstKey = index.map(Origin.Relation::firstKey).orElse("");
    return node.text("Index Cond")
        .filter(
            condition ->
                firstKey.isEmpty()
                    || column(alias, firstKey, "(?!\\)?(::[\\w ]+)? IS NOT NULL)")
                        .matcher(withoutLiterals(condition))
                        .find())
        .isPresent();
  }

  /** A column of the scanned table, at the start of a parenthesis, as EXPLAIN writes conditions. */
  static Pattern column(String alias, String quotedColumn, String followedBy) {
    return Pattern.compile(
        "\\((?:\"?%s\"?\\.)?%s(?![\\w$.\"])%s"
            .formatted(Pattern.quote(alias), Pattern.quote(quotedColumn), followedBy));
  }

  static String withoutLiterals(String condition) {
    return condition.replaceAll("'[^']*'", "''");
  }
}
