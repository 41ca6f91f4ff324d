package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Judges claims about one plan, for {@link PlanAssert}, which names and documents them. */
final class PlanChecks {
  private static final List<String> INDEX_SWITCHES =
      List.of("enable_indexscan", "enable_bitmapscan");

  private final Plan plan;
  private final Scans scans;

  PlanChecks(Plan plan) {
    this.plan = plan;
    this.scans = new Scans(plan);
  }

  record Result(ClaimAssert.Finding finding, boolean holds, Supplier<String> failure) {}

  private record Measured(String what, String value, String unit) {}

  /** A way to read a table, and the planner's switches that can rule it out. */
  record Method(String title, List<String> nodeTypes, List<String> switches) {
    static final Method INDEX =
        new Method("Index Scan", List.of("Index Scan"), List.of("enable_indexscan"));
    static final Method INDEX_ONLY =
        new Method(
            "Index Only Scan",
            List.of("Index Only Scan"),
            List.of("enable_indexonlyscan", "enable_indexscan"));
    static final Method BITMAP =
        new Method("Bitmap Index Scan", List.of("Bitmap Index Scan"), List.of("enable_bitmapscan"));
    static final Method ANY_INDEX =
        new Method(
            "scan", List.of("Index Scan", "Index Only Scan", "Bitmap Index Scan"), INDEX_SWITCHES);
  }

  /** A number that EXPLAIN ANALYZE gives, on the nodes that have it. */
  record Counter(
      String name, String unit, String whenAbsent, Function<PlanNode, OptionalDouble> read) {}

  /** What a counter is expected to be: "at most " and 10, say. */
  record Bound(String words, DoublePredicate test) {
    static Bound exactly(long expected) {
      return new Bound(expected == 0 ? "no" : Text.grouped(expected), value -> value == expected);
    }

    static Bound atMost(long most) {
      return new Bound("at most " + Text.grouped(most), value -> value <= most);
    }

    static Bound atLeast(long least) {
      return new Bound("at least " + Text.grouped(least), value -> value >= least);
    }
  }

  Result usesIndex(String index, Method method) {
    List<PlanNode> using = scans.ofIndex(index);
    boolean holds =
        using.stream()
            .anyMatch(
                node -> method.nodeTypes().contains(node.type()) && !PlanText.neverExecuted(node));
    List<PlanNode> found = using.isEmpty() ? scans.all() : using;
    return result(
        new Measured("scan using " + index, types(using), ""),
        holds,
        Scans.withArticle(method.title()) + " using " + index,
        () -> "the plan has " + Scans.describe(found),
        new PlanFailure.Subject(found, method.switches(), false));
  }

  Result seqScanOn(String table, boolean wanted) {
    List<PlanNode> ofTable = scans.ofTable(table);
    List<PlanNode> sequential =
        ofTable.stream().filter(node -> node.type().equals("Seq Scan")).toList();
    boolean holds =
        wanted
            ? sequential.stream().anyMatch(node -> !PlanText.neverExecuted(node))
            : sequential.isEmpty()
                && ofTable.stream().anyMatch(node -> !PlanText.neverExecuted(node));
    List<PlanNode> found = sequential.isEmpty() ? ofTable : sequential;
    return result(
        new Measured("scan of " + table, types(ofTable), ""),
        holds,
        (wanted ? "a" : "no") + " Seq Scan on " + table,
        () ->
            ofTable.isEmpty() ? scans.noSuchTable(table) : "the plan has " + Scans.describe(found),
        new PlanFailure.Subject(found, wanted ? List.of("enable_seqscan") : INDEX_SWITCHES, false));
  }

  /** A counter of the root, which stands for the whole statement. */
  Result ofRoot(Counter counter, Bound bound) {
    return count(counter, bound, List.of(plan.root()), nodes -> "the statement had", false);
  }

  /** A counter summed over the nodes that ran. */
  Result ofNodes(Counter counter, Bound bound) {
    return count(counter, bound, plan.nodes(), nodes -> "the plan had", false);
  }

  Result heapFetches(Bound bound) {
    Counter fetches =
        new Counter(
            "heap fetches",
            "fetches",
            "no Index Only Scan ran",
            node -> node.number("Heap Fetches"));
    return count(
        fetches,
        bound,
        plan.nodes(),
        nodes ->
            nodes.size() == 1
                ? "the scan of " + nodes.get(0).index().orElse("the index") + " made"
                : nodes.size() + " scans made",
        true);
  }

  private Result count(
      Counter counter,
      Bound bound,
      List<PlanNode> candidates,
      Function<List<PlanNode>, String> who,
      boolean aboutHeapFetches) {
    List<PlanNode> nodes =
        candidates.stream()
            .filter(node -> counter.read().apply(node).isPresent() && !PlanText.neverExecuted(node))
            .toList();
    String expected = bound.words() + " " + counter.name();
    if (nodes.isEmpty()) {
      String why =
          plan.root().actualRows().isEmpty()
              ? "the statement was not executed; use explainAnalyze"
              : counter.whenAbsent();
      List<String> switches = aboutHeapFetches ? Method.INDEX_ONLY.switches() : List.of();
      return result(
          new Measured(counter.name(), "", counter.unit()),
          false,
          expected,
          () -> "none were counted: " + why,
          new PlanFailure.Subject(scans.all(), switches, false));
    }
    // From 18 a node's rows have two decimals, so rows times loops may miss a whole number.
    double total =
        Math.rint(
            nodes.stream().mapToDouble(node -> counter.read().apply(node).orElseThrow()).sum());
    return result(
        new Measured(counter.name(), Text.plain(total), counter.unit()),
        bound.test().test(total),
        expected,
        () -> who.apply(nodes) + " " + Text.grouped(total),
        new PlanFailure.Subject(nodes, List.of(), aboutHeapFetches && bound.test().test(0)));
  }

  private Result result(
      Measured measured,
      boolean holds,
      String expected,
      Supplier<String> found,
      PlanFailure.Subject subject) {
    return new Result(
        new ClaimAssert.Finding(
            Fact.name(Origin.nameOf(plan), measured.what()),
            measured.value(),
            measured.unit(),
            "expected " + expected),
        holds,
        () -> new PlanFailure(plan, scans).message(expected, found.get(), subject));
  }

  private static String types(List<PlanNode> nodes) {
    return nodes.stream().map(PlanNode::type).distinct().collect(Collectors.joining(" and "));
  }
}
