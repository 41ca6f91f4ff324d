package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.FanOut;
import io.github.planfacts.audit.waste.PlanWork;
import io.github.planfacts.audit.waste.ScanWork;
import io.github.planfacts.audit.waste.TableRead;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.PlanTree;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the waste in one plan. The database is asked only about the scans that the plan alone does
 * not clear.
 */
public final class WasteFinder {
  private final Plan plan;
  private final PlanWork work;
  private final RowFlow flow;

  /** The plan counts as many times as its statement ran. */
  public WasteFinder(Plan plan, String statement, double times) {
    this.plan = plan;
    this.work = new PlanWork(plan, statement, times);
    this.flow = work.flow();
  }

  /** All the work of the plan. */
  public Cost cost() {
    return work.costOf(plan.root());
  }

  /** Whether the plan alone shows that nothing is wasted. */
  public boolean isClear() {
    return DeepOffsetRule.pagesIn(flow).isEmpty()
        && FanOut.in(flow).isEmpty()
        && work.heaviest(TableRead.in(plan)).isEmpty();
  }

  public List<Waste> wastes(DatabaseQuestions database) throws SQLException {
    List<PlanNode> pages = DeepOffsetRule.pagesIn(flow);
    Set<PlanNode> belowPages =
        pages.stream().flatMap(page -> PlanTree.subtree(page).stream()).collect(Collectors.toSet());
    List<ScanWork> heavy =
        work.heaviest(TableRead.in(plan).filter(read -> !belowPages.contains(read.top())));
    List<FanOut> fanOuts = FanOut.in(flow);
    if (heavy.isEmpty() && pages.isEmpty() && fanOuts.isEmpty()) {
      return List.of();
    }
    Optional<PlanNode> worst = StaleStatisticsRule.worstEstimate(plan);
    List<PlanNode> scans = new ArrayList<>(worst.stream().toList());
    heavy.forEach(read -> scans.addAll(read.ofHeaviestTables()));
    pages.forEach(page -> PlanTree.drivingScan(page).ifPresent(scans::add));
    fanOuts.forEach(fanOut -> fanOut.scan(flow).ifPresent(scans::add));
    Map<PlanNode, TableScan> known = TableScan.allOf(scans, plan, database);
    List<Waste> wastes = new ArrayList<>();
    for (PlanNode page : pages) {
      PlanTree.drivingScan(page)
          .map(known::get)
          .ifPresent(scan -> wastes.add(DeepOffsetRule.wasteOf(page, scan, work)));
    }
    for (FanOut fanOut : fanOuts) {
      fanOut.scan(flow).map(known::get).ifPresent(scan -> wastes.add(fanOut.wasteOf(scan, work)));
    }
    TableScan wrong = worst.map(known::get).orElse(null);
    Optional<Waste.Misestimate> misestimate =
        wrong == null
            ? Optional.empty()
            : Optional.of(new Waste.Misestimate(wrong, database.size(wrong.table())));
    for (ScanWork read : work.heaviest(heavy.stream().flatMap(some -> byTable(some, known)))) {
      TableScan scan = known.get(read.heaviest());
      if (scan != null) {
        work.wasteOf(read, scan, misestimate, database).ifPresent(wastes::add);
      }
    }
    return wastes;
  }

  /** The scans of a UNION look like partitions too, until the catalog says what they are. */
  private static Stream<TableRead> byTable(ScanWork together, Map<PlanNode, TableScan> known) {
    TableScan scan = known.get(together.heaviest());
    return scan != null && scan.table().isPartition()
        ? Stream.of(together.read())
        : together.read().oneByOne();
  }

  /** A table that is read suspiciously, and that this connection does not know. */
  public Optional<String> unknownTable(DatabaseQuestions database) throws SQLException {
    List<PlanNode> scans =
        work.heaviest(TableRead.in(plan)).stream().map(ScanWork::heaviest).toList();
    Map<PlanNode, TableScan> known = TableScan.allOf(scans, plan, database);
    return scans.stream()
        .filter(scan -> !known.containsKey(scan))
        .findFirst()
        .flatMap(PlanNode::relation);
  }

  /** For a statement that ran too long though its estimates are low. */
  public Optional<Waste> overrun(DatabaseQuestions database) throws SQLException {
    return StaleStatisticsRule.overrunOf(work, database);
  }
}
