package io.github.planfacts.plan.text;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plan as the server printed it. */
public record ExplainText(String text) {
  private static final Pattern COUNTERS = Pattern.compile("(\\w+:?)((?: \\w+=[\\d.]+)+)");
  private static final Pattern DETAIL = Pattern.compile("::[\\w]+|[\\w$]+\\.(?=[\\p{L}_\"])");
  private static final Pattern JOIN_TYPE =
      Pattern.compile("(?: (?:Left|Right|Full|Semi|Anti))+(?= Join)");
  private static final Pattern ALIASED =
      Pattern.compile(" on (?:\"[^\"]*\"|[^\\s\"])+ (\"[^\"]*\"|[^\\s(]+?)(?:_\\d+)?(?=\\s|$)");
  private static final Pattern PIECE = Pattern.compile("[\\p{L}\\p{N}_]+|[^\\s()'\":]");

  /**
   * The first line that has this text, whatever the width of its gaps. A name or a number counts
   * only as a whole, so that {@code on t} is not in {@code on t2}.
   */
  public Optional<String> lineWith(String wanted) {
    return text.lines().filter(having(wanted)).map(String::strip).findFirst();
  }

  /** The nodes of the printed plan whose lines have this text. The totals belong to no node. */
  public List<PlanNode> nodesWith(String wanted, Plan plan) {
    Predicate<String> has = having(wanted);
    List<Integer> found = new ArrayList<>();
    int node = -1;
    for (String line : text.lines().toList()) {
      if (node >= 0 && !line.startsWith(" ")) {
        break;
      }
      node += node < 0 || line.stripLeading().startsWith("->  ") ? 1 : 0;
      if (has.test(line)) {
        // A subplan's name stands above its first node.
        found.add(line.matches(" +(InitPlan|SubPlan|CTE) .*") ? node + 1 : node);
      }
    }
    // A line break in a name or a constant upsets the count, and no node is better than a wrong
    // one.
    int count = node + 1;
    return count == plan.nodes().size()
        ? found.stream().distinct().filter(at -> at < count).map(plan.nodes()::get).toList()
        : List.of();
  }

  private static Predicate<String> having(String wanted) {
    return Pattern.compile(
            edgeBefore(wanted)
                + Stream.of(wanted.strip().split("\\s+"))
                    .map(
                        word ->
                            Pattern.quote(word) + (word.matches(".*rows=\\d+") ? "(?:\\.0+)?" : ""))
                    .collect(Collectors.joining("\\s+"))
                + edgeAfter(wanted))
        .asPredicate();
  }

  /** The capital in a word such as HashAggregate starts a word of its own. */
  private static String edgeBefore(String wanted) {
    if (wanted.matches("\\d.*")) {
      return "(?<![\\p{L}\\p{N}_]|\\d\\.)";
    }
    return wanted.matches("(?!\\p{Lu})\\p{L}.*") ? "(?<![\\p{L}\\p{N}_])" : "";
  }

  /** A unit may follow a number, and so may decimals that are all zero. */
  private static String edgeAfter(String wanted) {
    if (wanted.matches(".*(?<![\\p{L}\\p{N}_])\\d+")) {
      return "(?!\\d|\\.\\d*[1-9])";
    }
    return wanted.matches(".*[\\p{L}\\p{N}]") ? "(?!(?!\\p{Lu})[\\p{L}\\p{N}_])" : "";
  }

  /**
   * The first line that has this text but for its spelling: capitals, gaps, brackets, quotes,
   * casts, prefixes, a direction, a join's type, an alias for a table, or other counters in
   * between.
   */
  public Optional<String> lineResembling(String wanted) {
    List<String> pieces = pieces(wanted);
    return text.lines()
        .filter(
            line ->
                !pieces.isEmpty()
                    && readings(line)
                        .anyMatch(
                            reading -> Collections.indexOfSubList(pieces(reading), pieces) >= 0))
        .map(String::strip)
        .findFirst();
  }

  /**
   * The line, its other names for a node, and each of its counters as if it were the only one, such
   * as {@code temp written=8}.
   */
  private static Stream<String> readings(String line) {
    Stream<String> counters =
        COUNTERS
            .matcher(line)
            .results()
            .flatMap(
                group ->
                    Stream.of(group.group(2).strip().split(" "))
                        .map(
                            counter ->
                                line.replaceFirst(":.*", ": ")
                                    + group.group(1).replaceFirst(".*:", "")
                                    + " "
                                    + counter));
    return Stream.concat(
        Stream.of(
            line,
            JOIN_TYPE.matcher(line).replaceFirst(""),
            ALIASED.matcher(line).replaceFirst(" on $1")),
        counters);
  }

  private static List<String> pieces(String line) {
    return PIECE
        .matcher(DETAIL.matcher(line).replaceAll("").toLowerCase(Locale.ROOT))
        .results()
        .map(piece -> piece.group().equals("using") ? "on" : piece.group())
        .filter(piece -> !piece.equals("backward"))
        .toList();
  }
}
