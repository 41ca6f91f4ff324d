package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Criterion;
import io.github.planfacts.audit.rules.Key;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Nodes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Weighs each scan of one plan. The database is asked only about those that the plan alone does not
 * clear.
 */
public final class WasteFinder {
  /** A plan may have thousands of scans, and only the heaviest can matter. */
  private static final int MOST_SUSPECTS = 8;

  private final Plan plan;
  private final double times;
  private final boolean isAssumed;
  private final PlanTree tree;
  private final Flow flow;
  private final NeededRows need;
  private final Map<PlanNode, Rereads.Count> rereads;
  private final Surroundings surroundings;
  private final WantedOrder order;
  private final Offsets offsets;

  /** The plan counts as many times as its statement ran. */
  public WasteFinder(Plan plan, String statement, double times) {
    this.plan = plan;
    this.times = times;
    this.isAssumed =
        plan.origin().flatMap(PlanOrigin::sized).filter(PlanOrigin.Sized::isAssumed).isPresent();
    this.tree = new PlanTree(plan);
    this.flow = Flow.of(plan);
    this.need = new NeededRows(tree, flow);
    this.rereads = Rereads.in(tree, flow, need);
    this.surroundings = new Surroundings(tree, flow, need);
    this.offsets = new Offsets(flow);
    this.order = new WantedOrder(tree, flow, statement);
  }

  /** All the work of the plan. */
  public Cost cost() {
    return costOf(plan.root());
  }

  private Cost costOf(PlanNode top) {
    List<PlanNode> scans = PlanTree.subtree(top).stream().filter(Nodes::scansTable).toList();
    return new Cost(
            scans.stream()
                .mapToDouble(
                    scan -> flow.read(scan) + rereads.getOrDefault(scan, Rereads.Count.NONE).rows())
                .sum(),
            Math.max(
                scans.stream().mapToDouble(flow::buffers).sum(), (double) top.buffers().orElse(0)))
        .times(times);
  }

  /** Whether the plan alone shows that nothing is wasted. The database is not asked. */
  public boolean isClear(Survey survey) {
    return tree.nodes().stream().noneMatch(offsets::skipsMuch)
        && heaviest(TableRead.in(tree).stream(), new Repetition(tree, flow, survey)).isEmpty();
  }

  public List<Waste> wastes(Survey survey) throws SQLException {
    Repetition repetition = new Repetition(tree, flow, survey);
    List<PlanNode> pages =
        tree.nodes().stream().filter(offsets::skipsMuch).limit(MOST_SUSPECTS).toList();
    Set<PlanNode> belowPages =
        pages.stream()
            .flatMap(limit -> PlanTree.subtree(limit).stream())
            .collect(Collectors.toSet());
    List<ScanWork> heavy =
        heaviest(
            TableRead.in(tree).stream().filter(read -> !belowPages.contains(read.top())),
            repetition);
    if (heavy.isEmpty() && pages.isEmpty()) {
      return List.of();
    }
    Optional<PlanNode> misestimated = surroundings.worstEstimate();
    List<PlanNode> scans =
        Stream.of(
                heavy.stream()
                    .flatMap(
                        work ->
                            work.read().scans().stream()
                                .sorted(
                                    Comparator.comparingDouble(
                                        scan -> -flow.read(scan) - flow.buffers(scan)))
                                .limit(MOST_SUSPECTS)),
                pages.stream().flatMap(limit -> PlanTree.drivingScan(limit).stream()),
                misestimated.stream())
            .flatMap(some -> some)
            .toList();
    List<TableFacts> tables =
        survey.tables(
            scans,
            Stream.concat(
                scans.stream(), tree.nodes().stream().filter(node -> !Nodes.scansTable(node))));
    Function<PlanNode, Optional<Suspect>> suspectOf =
        scan ->
            tables.stream()
                .filter(table -> table.isScannedBy(scan))
                .findFirst()
                .map(table -> Suspect.of(scan, table));
    List<Waste> wastes = new ArrayList<>();
    pages.forEach(
        limit ->
            PlanTree.drivingScan(limit)
                .flatMap(suspectOf)
                .ifPresent(suspect -> wastes.add(ofOffset(limit, suspect))));
    Stream<TableRead> reads =
        heavy.stream()
            .map(ScanWork::read)
            .flatMap(
                read ->
                    suspectOf
                            .apply(read.heaviest(flow))
                            .filter(suspect -> suspect.table().isPartition())
                            .isPresent()
                        ? Stream.of(read)
                        : read.oneByOne());
    for (ScanWork work : heaviest(reads, repetition)) {
      Optional<Suspect> suspect = suspectOf.apply(work.read().heaviest(flow));
      if (suspect.isPresent()) {
        Optional<Waste> waste =
            of(work, suspect.get(), repetition, survey.size(suspect.get().table()));
        Optional<Suspect> wrong = misestimated.flatMap(suspectOf);
        if (waste.isPresent()) {
          wastes.add(
              wrong.isEmpty()
                  ? waste.get()
                  : waste.get().with(misestimate(wrong.get(), suspect.get(), survey)));
        }
      }
    }
    return wastes;
  }

  private List<ScanWork> heaviest(Stream<TableRead> reads, Repetition repetition) {
    return reads
        .map(read -> ScanWork.of(read, flow, need, rereads))
        .filter(
            work ->
                Thresholds.isMuch(work.discarded().times(times))
                    || work.indexBuffers() >= Thresholds.IDLE_BUFFERS
                    || work.readsIdlePartitions()
                    || (work.given() >= Thresholds.ROWS
                        && repetition.subplanOf(work.read().top()).isPresent())
                    || surroundings.isProbedUnexpectedly(work.read().top()))
        .sorted(Comparator.comparingDouble(work -> -work.done().weight()))
        .limit(MOST_SUSPECTS)
        .toList();
  }

  private Optional<Waste> of(ScanWork work, Suspect bare, Repetition repetition, Survey.Size size)
      throws SQLException {
    Cost done = work.done();
    double toastRead =
        Math.max(0, Math.min(size.toastPages(), done.buffers() / work.loops() - size.pages()));
    if (Thresholds.excuses(
        size.pages() + toastRead,
        (done.rows() - work.compared()) / work.loops(),
        done.rows() * times)) {
      return Optional.empty();
    }
    double passing =
        Math.min(1, Math.max(0.5, work.given()) / Math.max(1, done.rows() - work.compared()));
    Suspect suspect =
        bare.withCriteria(
            Stream.concat(
                    bare.criteria().stream()
                        .map(
                            test ->
                                test.place() == Criterion.Place.FILTER
                                    ? test.withShare(passing)
                                    : test),
                    surroundings.joinCriteria(bare, work).stream())
                .toList());
    Optional<Circumstance.PerRow> perRow = repetition.of(suspect, work, size);
    double repeats = perRow.map(Circumstance.PerRow::repeats).orElse(1.0);
    boolean passesEntries =
        suspect.criteria().stream().anyMatch(test -> test.place() == Criterion.Place.INDEX_ENTRIES);
    Cost lost =
        work.discarded()
            .plus(new Cost(0, passesEntries ? work.indexBuffers() : 0))
            .atLeast(work.ofIdlePartitions())
            .atLeast(done.times(1 - 1 / repeats))
            .atLeast(
                new Cost(
                    0,
                    surroundings.isProbedUnexpectedly(work.read().top())
                            && done.buffers() >= Cost.GAIN * size.pages()
                        ? done.buffers() - size.pages()
                        : 0));
    if (!Thresholds.isMuch(lost.times(times))
        && !work.readsIdlePartitions()
        && !(passesEntries && work.indexBuffers() >= Thresholds.IDLE_BUFFERS)) {
      return Optional.empty();
    }
    if (isAssumed
        && !Thresholds.isBeyondGuessing(lost.times(times))
        && !work.readsIdlePartitions()) {
      return Optional.empty();
    }
    List<Circumstance> circumstances =
        Stream.of(
                order.of(work.read(), suspect),
                perRow,
                Optional.of(new Circumstance.Changed()).filter(any -> size.hasChanged()),
                surroundings.boundAcrossJoin(suspect, work),
                surroundings.notInList(suspect.scan(), work),
                surroundings.outOfReach(suspect.scan(), work),
                Optional.of(
                        new Circumstance.Partitions(
                            work.read().scans().size(),
                            flow.isMeasured()
                                ? OptionalLong.of(work.fruitfulPartitions())
                                : OptionalLong.empty()))
                    .filter(any -> work.readsIdlePartitions()),
                Optional.of(new Circumstance.FewRowsKept())
                    .filter(any -> Cost.GAIN * (work.given() + 3 * work.loops()) <= done.buffers()))
            .<Circumstance>flatMap(Optional::stream)
            .toList();
    return Optional.of(
        new Waste(
            suspect.with(circumstances),
            done.times(times),
            lost.times(times),
            work.needed() / repeats * times,
            passing,
            surroundings.probes(work.read().top()) * times));
  }

  private static Circumstance misestimate(Suspect wrong, Suspect wasteful, Survey survey)
      throws SQLException {
    List<String> columns =
        wrong.criteria().stream()
            .filter(test -> test.pinsItsKey() && !test.clause().tree().hasUnknownValue())
            .flatMap(test -> test.key().stream())
            .filter(key -> key.tree() instanceof Expression.Column)
            .map(Key::sql)
            .distinct()
            .limit(8)
            .toList();
    return new Circumstance.Misestimate(
        wrong.table().rootSql(),
        Surroundings.expected(wrong.scan()),
        Surroundings.found(wrong.scan()),
        columns,
        Stream.of(wrong, wasteful).map(suspect -> suspect.table().rootSql()).distinct().toList(),
        survey.size(wrong.table()).hasChanged());
  }

  private Waste ofOffset(PlanNode page, Suspect suspect) {
    Cost done = costOf(page);
    Circumstance.Offset offset = offsets.of(page, suspect);
    return new Waste(
        suspect.with(List.of(offset)),
        done,
        done.times(offset.skipped() / (offset.skipped() + flow.rows(page))),
        flow.rows(page) * times,
        1,
        0);
  }

  /** A table that is read suspiciously, and that this connection does not know. */
  public Optional<String> unknownTable(Survey survey) throws SQLException {
    List<PlanNode> scans =
        heaviest(TableRead.in(tree).stream(), new Repetition(tree, flow, survey)).stream()
            .map(work -> work.read().heaviest(flow))
            .toList();
    List<TableFacts> tables = survey.tables(scans, Stream.of());
    return scans.stream()
        .filter(scan -> tables.stream().noneMatch(table -> table.isScannedBy(scan)))
        .flatMap(scan -> scan.relation().stream())
        .findFirst();
  }

  /**
   * For a statement that ran too long though its estimates are low. All its work is then suspect,
   * and is counted to its largest table.
   */
  public Optional<Waste> overrun(Survey survey) throws SQLException {
    Scans all = new Scans(plan);
    List<PlanNode> scans =
        all.all().stream()
            .sorted(
                Comparator.comparingLong(
                    scan -> -all.tableOf(scan).map(Relation::presentPages).orElse(0L)))
            .limit(MOST_SUSPECTS)
            .toList();
    List<TableFacts> tables = survey.tables(scans, Stream.of());
    Circumstance overrun =
        new Circumstance.Overrun(tables.stream().map(TableFacts::rootSql).distinct().toList());
    return scans.stream()
        .flatMap(
            scan ->
                tables.stream()
                    .filter(table -> table.isScannedBy(scan))
                    .map(table -> new Suspect(scan, table, List.of(), List.of(overrun))))
        .findFirst()
        .map(suspect -> new Waste(suspect, cost(), cost(), 0, 1, 0));
  }
}
