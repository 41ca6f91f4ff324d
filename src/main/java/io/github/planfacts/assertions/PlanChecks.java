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
  static final List<String> INDEX_SWITCHES = List.of("enable_indexscan", "enable_bitmapscan");

  private final Plan plan;
  private final Scans scans;

  PlanChecks(Plan plan) {
    this.plan = plan;
    this.scans = new Scans(plan);
  }

  record Result(ClaimAssert.Finding finding, boolean holds, Supplier<String> failure) {}

  record Measured(String what, String value, String unit) {}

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
  private record Counter(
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

  NodeChecks nodes() {
    return new NodeChecks(plan, scans, this);
  }

  Result usesIndex(String index, Method method) {
    List<PlanNode> using = scans.ofIndex(index);
    boolean holds =
        using.stream()
            .anyMatch(
                node -> method.nodeTypes().contains(node.type()) && PlanText.mayHaveRun(node));
    List<PlanNode> found = using.isEmpty() ? scans.all() : using;
    return result(
        new Measured("scan using " + index, types(using), ""),
        holds,
        Scans.withArticle(method.title()) + " using " + index,
        () -> "the plan has " + Scans.describe(found),
        new PlanFailure.Subject(found, method.switches(), false));
  }

  Result seqScanOn(String table, boolean wanted) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    List<PlanNode> sequential =
        ofTable.stream().filter(node -> node.type().equals("Seq Scan")).toList();
    boolean holds =
        wanted
            ? sequential.stream().anyMatch(PlanText::mayHaveRun)
            : sequential.isEmpty() && ofTable.stream().anyMatch(PlanText::mayHaveRun);
    List<PlanNode> found = sequential.isEmpty() ? ofTable : sequential;
    return result(
        new Measured("scan of " + table, types(ofTable), ""),
        holds,
        (wanted ? "a" : "no") + " Seq Scan on " + table,
        () ->
            ofTable.isEmpty() ? scans.noSuchTable(table) : "the plan has " + Scans.describe(found),
        new PlanFailure.Subject(found, wanted ? List.of("enable_seqscan") : INDEX_SWITCHES, false));
  }

  Result rows(Bound bound) {
    return ofRoot(new Counter("rows", "rows", "it never ran", PlanNode::actualRows), bound);
  }

  Result buffers(Bound bound) {
    return ofBlocks(
        "buffers", "buffers", root -> root.buffers().stream().asDoubleStream().findFirst(), bound);
  }

  Result tempBlocks(Bound bound) {
    return ofBlocks(
        "temp blocks written", "blocks", root -> root.number("Temp Written Blocks"), bound);
  }

  private Result ofBlocks(
      String name, String unit, Function<PlanNode, OptionalDouble> read, Bound bound) {
    String whenAbsent =
        plan.root().buffers().isEmpty()
            ? "EXPLAIN was run without BUFFERS"
            : "a data-modifying CTE can go on after the root's count ends; use PgSession.work";
    return ofRoot(
        new Counter(
            name,
            unit,
            whenAbsent,
            root -> plan.buffers().isPresent() ? read.apply(root) : OptionalDouble.empty()),
        bound);
  }

  /** A counter of the root, which stands for the whole statement. */
  private Result ofRoot(Counter counter, Bound bound) {
    return count(counter, bound, List.of(plan.root()), nodes -> "the statement had", false);
  }

  Result rowsRemovedByFilter(Bound bound) {
    String key = "Rows Removed by Filter";
    boolean rounded =
        plan.nodes().stream()
            .anyMatch(
                node -> node.number(key).isPresent() && node.number("Actual Loops").orElse(0) > 1);
    Counter removed =
        new Counter(
            "rows removed by filter",
            "rows",
            rounded
                ? "a filter ran in several loops, and the server rounds their average"
                : "no node has a filter",
            node -> node.number(key));
    return count(
        removed, bound, rounded ? List.of() : plan.nodes(), nodes -> "the plan had", false);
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

  Result sortMethod(String method) {
    List<PlanNode> sorts =
        plan.nodes().stream().filter(node -> !SortMethods.of(node).isEmpty()).toList();
    List<String> used =
        sorts.stream().flatMap(node -> SortMethods.of(node).stream()).distinct().toList();
    String found = String.join(" and ", used);
    return result(
        new Measured("sort method", found, ""),
        used.equals(List.of(method)),
        "a sort by " + method,
        () -> used.isEmpty() ? whyNot("no Sort ran") : "it was by " + found,
        new PlanFailure.Subject(sorts, List.of(), false));
  }

  /** Here absent is zero: a plan without a Gather asks for no worker. */
  Result workersPlanned(Bound bound) {
    List<PlanNode> gathers =
        plan.nodes().stream().filter(node -> node.number("Workers Planned").isPresent()).toList();
    double planned =
        gathers.stream().mapToDouble(node -> node.number("Workers Planned").orElseThrow()).sum();
    return result(
        new Measured("workers planned", Text.plain(planned), "workers"),
        bound.test().test(planned),
        bound.words() + " workers planned",
        () -> "the plan has " + Text.grouped(planned),
        new PlanFailure.Subject(gathers, List.of(), false));
  }

  String whyNot(String ifExecuted) {
    return plan.root().actualRows().isEmpty()
        ? "the statement was not executed; use explainAnalyze"
        : ifExecuted;
  }

  private Result count(
      Counter counter,
      Bound bound,
      List<PlanNode> candidates,
      Function<List<PlanNode>, String> who,
      boolean aboutHeapFetches) {
    List<PlanNode> nodes =
        candidates.stream()
            .filter(node -> counter.read().apply(node).isPresent() && PlanText.mayHaveRun(node))
            .toList();
    String expected = bound.words() + " " + counter.name();
    if (nodes.isEmpty()) {
      List<String> switches = aboutHeapFetches ? Method.INDEX_ONLY.switches() : List.of();
      return result(
          new Measured(counter.name(), "", counter.unit()),
          false,
          expected,
          () -> "none were counted: " + whyNot(counter.whenAbsent()),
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

  Result result(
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

  static String types(List<PlanNode> nodes) {
    return nodes.stream().map(PlanNode::type).distinct().collect(Collectors.joining(" and "));
  }
}
