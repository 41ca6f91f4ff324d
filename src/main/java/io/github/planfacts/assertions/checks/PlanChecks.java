package io.github.planfacts.assertions.checks;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.SortMethods;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Judges claims about one plan, for {@code PlanAssert}, which names and documents them. */
public final class PlanChecks {
  static final List<String> INDEX_SWITCHES = List.of("enable_indexscan", "enable_bitmapscan");

  private final Plan plan;
  private final Scans scans;

  public PlanChecks(Plan plan) {
    this.plan = plan;
    this.scans = new Scans(plan);
  }

  record Measured(String what, String value, String unit) {}

  /** A way to read a table, and the planner's switches that can rule it out. */
  public record Method(String title, List<NodeKind> kinds, List<String> switches) {
    public static final Method INDEX =
        new Method("Index Scan", List.of(NodeKind.INDEX_SCAN), List.of("enable_indexscan"));
    public static final Method INDEX_ONLY =
        new Method(
            "Index Only Scan",
            List.of(NodeKind.INDEX_ONLY_SCAN),
            List.of("enable_indexonlyscan", "enable_indexscan"));
    public static final Method BITMAP =
        new Method(
            "Bitmap Index Scan", List.of(NodeKind.BITMAP_INDEX_SCAN), List.of("enable_bitmapscan"));
    public static final Method ANY_INDEX =
        new Method(
            "scan",
            List.of(NodeKind.INDEX_SCAN, NodeKind.INDEX_ONLY_SCAN, NodeKind.BITMAP_INDEX_SCAN),
            INDEX_SWITCHES);
  }

  /** A number that EXPLAIN ANALYZE gives, on the nodes that have it. */
  private record Figure(
      String name, String unit, String whenAbsent, Function<PlanNode, OptionalDouble> read) {}

  public NodeChecks nodes() {
    return new NodeChecks(plan, scans, this);
  }

  public Judgement usesIndex(String index, Method method) {
    List<PlanNode> using = scans.ofIndex(index);
    boolean holds =
        using.stream().anyMatch(node -> method.kinds().contains(node.kind()) && node.mayHaveRun());
    List<PlanNode> found = using.isEmpty() ? plan.scans() : using;
    return result(
        new Measured("scan using " + index, types(using), ""),
        holds,
        Scans.withArticle(method.title()) + " using " + index,
        () -> "the plan has " + Scans.describe(found),
        new PlanMessage.Subject(found, method.switches(), false));
  }

  public Judgement seqScanOn(String table, boolean wanted) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    List<PlanNode> sequential =
        ofTable.stream().filter(node -> node.is(NodeKind.SEQ_SCAN)).toList();
    boolean holds =
        wanted
            ? sequential.stream().anyMatch(PlanNode::mayHaveRun)
            : sequential.isEmpty() && ofTable.stream().anyMatch(PlanNode::mayHaveRun);
    List<PlanNode> found = sequential.isEmpty() ? ofTable : sequential;
    return result(
        new Measured("scan of " + table, types(ofTable), ""),
        holds,
        (wanted ? "a" : "no") + " Seq Scan on " + table,
        () ->
            ofTable.isEmpty() ? scans.noSuchTable(table) : "the plan has " + Scans.describe(found),
        new PlanMessage.Subject(found, wanted ? List.of("enable_seqscan") : INDEX_SWITCHES, false));
  }

  public Judgement rows(Bound bound) {
    return ofRoot(new Figure("rows", "rows", "it never ran", PlanNode::actualRows), bound);
  }

  public Judgement buffers(Bound bound) {
    return ofBlocks(
        "buffers", "buffers", root -> root.buffers().stream().asDoubleStream().findFirst(), bound);
  }

  public Judgement tempBlocks(Bound bound) {
    return ofBlocks("temp blocks written", "blocks", Counter.TEMP_BLOCKS_WRITTEN::of, bound);
  }

  private Judgement ofBlocks(
      String name, String unit, Function<PlanNode, OptionalDouble> read, Bound bound) {
    String whenAbsent =
        plan.root().buffers().isEmpty()
            ? "EXPLAIN was run without BUFFERS"
            : "a data-modifying CTE can go on after the root's count ends; use PgSession.work";
    return ofRoot(
        new Figure(
            name,
            unit,
            whenAbsent,
            root -> plan.buffers().isPresent() ? read.apply(root) : OptionalDouble.empty()),
        bound);
  }

  /** A counter of the root, which stands for the whole statement. */
  private Judgement ofRoot(Figure figure, Bound bound) {
    return count(figure, bound, List.of(plan.root()), nodes -> "the statement had", false);
  }

  public Judgement rowsRemovedByFilter(Bound bound) {
    boolean rounded =
        plan.nodes().stream()
            .anyMatch(
                node ->
                    Counter.REMOVED_BY_FILTER.of(node).isPresent()
                        && Counter.LOOPS.of(node).orElse(0) > 1);
    Figure removed =
        new Figure(
            "rows removed by filter",
            "rows",
            rounded
                ? "a filter ran in several loops, and the server rounds their average"
                : "no node has a filter",
            Counter.REMOVED_BY_FILTER::of);
    return count(
        removed, bound, rounded ? List.of() : plan.nodes(), nodes -> "the plan had", false);
  }

  public Judgement heapFetches(Bound bound) {
    Figure fetches =
        new Figure("heap fetches", "fetches", "no Index Only Scan ran", Counter.HEAP_FETCHES::of);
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

  public Judgement sortMethod(String method) {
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
        new PlanMessage.Subject(sorts, List.of(), false));
  }

  /** Here absent is zero: a plan without a Gather asks for no worker. */
  public Judgement workersPlanned(Bound bound) {
    List<PlanNode> gathers =
        plan.nodes().stream().filter(node -> Counter.WORKERS_PLANNED.of(node).isPresent()).toList();
    double planned =
        gathers.stream().mapToDouble(node -> Counter.WORKERS_PLANNED.of(node).orElseThrow()).sum();
    return result(
        new Measured("workers planned", Text.plain(planned), "workers"),
        bound.test().test(planned),
        bound.words() + " workers planned",
        () -> "the plan has " + Text.grouped(planned),
        new PlanMessage.Subject(gathers, List.of(), false));
  }

  String whyNot(String ifExecuted) {
    return plan.root().actualRows().isEmpty()
        ? "the statement was not executed; use explainAnalyze"
        : ifExecuted;
  }

  private Judgement count(
      Figure figure,
      Bound bound,
      List<PlanNode> candidates,
      Function<List<PlanNode>, String> who,
      boolean aboutHeapFetches) {
    List<PlanNode> nodes =
        candidates.stream()
            .filter(node -> figure.read().apply(node).isPresent() && node.mayHaveRun())
            .toList();
    String expected = bound.words() + " " + figure.name();
    if (nodes.isEmpty()) {
      List<String> switches = aboutHeapFetches ? Method.INDEX_ONLY.switches() : List.of();
      return result(
          new Measured(figure.name(), "", figure.unit()),
          false,
          expected,
          () -> "none were counted: " + whyNot(figure.whenAbsent()),
          new PlanMessage.Subject(plan.scans(), switches, false));
    }
    // From 18 a node's rows have two decimals, so rows times loops may miss a whole number.
    double total =
        Math.rint(
            nodes.stream().mapToDouble(node -> figure.read().apply(node).orElseThrow()).sum());
    return result(
        new Measured(figure.name(), Text.plain(total), figure.unit()),
        bound.test().test(total),
        expected,
        () -> who.apply(nodes) + " " + Text.grouped(total),
        new PlanMessage.Subject(nodes, List.of(), aboutHeapFetches && bound.test().test(0)));
  }

  Judgement result(
      Measured measured,
      boolean holds,
      String expected,
      Supplier<String> found,
      PlanMessage.Subject subject) {
    return result(measured, Fact.verdictOf(holds), expected, found, subject);
  }

  Judgement result(
      Measured measured,
      Verdict verdict,
      String expected,
      Supplier<String> found,
      PlanMessage.Subject subject) {
    return new Judgement(
        Judgement.Subject.PLAN,
        Fact.of(
            Fact.name(PlanOrigin.nameOf(plan), measured.what()),
            measured.value(),
            measured.unit(),
            verdict,
            "expected " + expected),
        () ->
            new PlanMessage(plan, scans)
                .message(
                    expected,
                    (verdict == Verdict.INCONCLUSIVE ? "planfacts cannot tell: " : "")
                        + found.get(),
                    subject));
  }

  /** A claim about every node must also hold for the partitions that other binds would reach. */
  public Judgement forAnyBinds(Function<PlanChecks, Judgement> check) {
    Judgement own = check.apply(this);
    return plan.origin()
        .flatMap(PlanOrigin::unpruned)
        .map(whole -> own.orWorse(check.apply(new PlanChecks(whole))))
        .orElse(own);
  }

  static String types(List<PlanNode> nodes) {
    return nodes.stream().map(PlanNode::type).distinct().collect(Collectors.joining(" and "));
  }
}
