package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.plan.PlanNode;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells a scan that goes straight to its rows from one that walks a whole index. */
final class Lookups {
  /**
   * A partial index with more of its table than this, as for soft deletes, narrows nothing by
   * itself.
   */
  private static final double SELECTIVE_SHARE = 0.1;

  private static final String NOT_JUST_ANY_VALUE = "(?!\\)*(::[\\w ]+)? IS NOT NULL)";

  private Lookups() {}

  static boolean isLookup(PlanNode scan, Scans scans) {
    return searches(scan, scan, scans);
  }

  private static boolean searches(PlanNode node, PlanNode scan, Scans scans) {
    Stream<PlanNode> bitmaps =
        node.children().stream()
            .filter(child -> child.type().startsWith("Bitmap") && child.relation().isEmpty());
    return switch (node.type()) {
      case "Bitmap Heap Scan", "BitmapAnd" ->
          bitmaps.anyMatch(child -> searches(child, scan, scans));
      case "BitmapOr" -> bitmaps.allMatch(child -> searches(child, scan, scans));
      default ->
          node.index().isPresent()
              && (searchesFirstKey(node, scan, scans) || isNarrowedByPredicate(node, scan, scans));
    };
  }

  private static boolean searchesFirstKey(PlanNode node, PlanNode scan, Scans scans) {
    // An expression's own parentheses merge with those of the condition.
    String key =
        scans.indexOf(node).map(Origin.Relation::firstKey).orElse("").replaceAll("^\\(+|\\)+$", "");
    return node.text("Index Cond")
        .filter(
            condition ->
                key.isEmpty()
                    || start(key, NOT_JUST_ANY_VALUE)
                        .matcher(bare(condition, scan, key.contains("'")))
                        .find())
        .isPresent();
  }

  /** A partial index needs no condition if all that it holds is wanted, or if it holds little. */
  private static boolean isNarrowedByPredicate(PlanNode node, PlanNode scan, Scans scans) {
    double tableRows = scans.tableOf(scan).map(Origin.Relation::rows).orElse(0.0);
    boolean allWanted = node.text("Index Cond").isEmpty() && scan.text("Filter").isEmpty();
    return scans
        .indexOf(node)
        .filter(
            index ->
                index.partial()
                    && (allWanted
                        || (tableRows > 0
                            && index.analyzed()
                            && index.rows() <= SELECTIVE_SHARE * tableRows)))
        .isPresent();
  }

  /**
   * A column or expression at the start of a parenthesis, which is how EXPLAIN writes conditions.
   */
  static Pattern start(String key, String followedBy) {
    return Pattern.compile("\\(" + Pattern.quote(key) + "(?![\\w$.\"])" + followedBy);
  }

  /** A condition as an index's definition would write it: the scan's own columns have no table. */
  static String bare(String condition, PlanNode scan, boolean keepLiterals) {
    String alias = Pattern.quote(scan.text("Alias").orElse("").replace("\"", "\"\""));
    String text = keepLiterals ? condition : condition.replaceAll("'[^']*'", "''");
    return text.replaceAll("(?<![\\w$.\"])(\"" + alias + "\"|" + alias + ")\\.", "");
  }
}
