package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.PlanWork;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.nodes.Counter;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The planner chose by statistics that no longer describe the rows, or that miss a link between
 * columns.
 */
enum StaleStatisticsRule implements Rule {
  ANALYZE {
    @Override
    public Optional<Diagnosis> diagnose(Waste waste) {
      if (waste.loss() instanceof Waste.Overrun overrun) {
        return toTry(
            "the statistics make the planner expect far less work than there is",
            Candidate.analyzing(overrun.tables()));
      }
      TableFacts table = waste.scan().table();
      return misestimated(waste)
          .flatMap(wrong -> toTry(sentence(wrong), analyzing(wrong, waste)))
          .or(
              () ->
                  toTry(
                          table.shortName() + " has changed since its statistics were taken",
                          Candidate.analyzing(List.of(table.rootSql())))
                      .filter(
                          any ->
                              waste.surplus().filter(own -> own.size().hasChanged()).isPresent()));
    }
  },

  EXTENDED {
    @Override
    public Optional<Diagnosis> diagnose(Waste waste) {
      return misestimated(waste)
          .filter(wrong -> pinnedColumns(wrong).size() > 1 && factor(wrong.node()) > 1)
          .flatMap(
              wrong ->
                  toTry(
                      "%s, since it takes %s to be independent"
                          .formatted(sentence(wrong), String.join(" and ", pinnedColumns(wrong))),
                      // A list of common values depends on the luck of the sample, so it is second.
                      analyzing(wrong, waste).after(statistics(wrong, "dependencies")),
                      analyzing(wrong, waste).after(statistics(wrong, "mcv"))));
    }
  };

  private static final double COST_OF_A_ROW = 0.01;

  /**
   * The scan whose estimate was furthest off, if by ten times or more. Too low an estimate does
   * more harm, and so comes first.
   */
  static Optional<PlanNode> worstEstimate(Plan plan) {
    return plan.scans().stream()
        .filter(scan -> scan.ran() && Math.max(scan.estimate().rows(), found(scan)) >= 100)
        .filter(scan -> factor(scan) >= 10 || factor(scan) <= 0.1)
        .max(Comparator.comparingDouble(scan -> factor(scan) > 1 ? factor(scan) : -factor(scan)));
  }

  /** All the work of a statement that overran is suspect, and is counted to its largest table. */
  static Optional<Waste> overrunOf(PlanWork work, DatabaseQuestions database) throws SQLException {
    Plan plan = work.flow().plan();
    List<PlanNode> largest =
        plan.scans().stream()
            .sorted(Comparator.comparingDouble(scan -> -work.flow().scans().tablePages(scan)))
            .limit(PlanWork.MOST_SCANS)
            .toList();
    Collection<TableScan> scans = TableScan.allOf(largest, plan, database).values();
    Waste.Overrun overrun =
        new Waste.Overrun(scans.stream().map(scan -> scan.table().rootSql()).distinct().toList());
    Cost all = work.costOf(plan.root());
    return scans.stream()
        .findFirst()
        .map(scan -> scan.withCriteria(List.of()))
        .map(scan -> new Waste(scan, overrun, all, all, 0, work.times(), Optional.empty()));
  }

  /** Whether the statistics are to blame even without a trial. */
  static boolean isEvident(Waste waste) {
    return waste
        .surplus()
        .flatMap(Waste.Surplus::misestimate)
        .filter(wrong -> wrong.size().hasChanged() && factor(wrong.scan().node()) >= 100)
        .isPresent();
  }

  private static Optional<TableScan> misestimated(Waste waste) {
    return waste.surplus().flatMap(Waste.Surplus::misestimate).map(Waste.Misestimate::scan);
  }

  private static double factor(PlanNode scan) {
    return found(scan) / scan.estimate().someRows();
  }

  /**
   * A search that reads far more than its cost allows for was misjudged, however few rows its
   * filter leaves.
   */
  private static double found(PlanNode scan) {
    double given = Counter.ROWS.of(scan).orElse(1);
    double read = given + Counter.REMOVED_BY_FILTER.of(scan).orElse(0);
    return Math.max(1, read * COST_OF_A_ROW > 10 * scan.estimate().totalCost() ? read : given);
  }

  /** Those that the scan compares with constants. Statistics can span eight. */
  private static List<String> pinnedColumns(TableScan scan) {
    return scan.criteria().stream()
        .filter(test -> test.pinsItsKey() && !test.clause().tree().hasUnknownValue())
        .flatMap(test -> test.key().stream())
        .filter(Key::isColumn)
        .map(Key::sql)
        .distinct()
        .limit(8)
        .toList();
  }

  private static String sentence(TableScan wrong) {
    return "the planner expected %s of %s's rows, and there were %s"
        .formatted(
            Text.grouped(wrong.node().estimate().someRows()),
            wrong.table().rootSql(),
            Text.grouped(found(wrong.node())));
  }

  private static Optional<Diagnosis> toTry(String why, Candidate... candidates) {
    return Optional.of(Diagnosis.toTry(Cause.STALE_STATISTICS, why, List.of(candidates)));
  }

  private static Candidate analyzing(TableScan wrong, Waste waste) {
    return Candidate.analyzing(
        Stream.of(wrong, waste.scan()).map(scan -> scan.table().rootSql()).distinct().toList());
  }

  /** Before 16, statistics have to be given a name. */
  private static String statistics(TableScan scan, String kind) {
    String table = scan.table().rootSql();
    List<String> columns = pinnedColumns(scan);
    String name = Text.fileName(table + " " + String.join(" ", columns)).toLowerCase(Locale.ROOT);
    return "CREATE STATISTICS %s (%s) ON %s FROM %s"
        .formatted(
            Quoting.identifier(Identifiers.truncated(name)),
            kind,
            String.join(", ", columns),
            table);
  }
}
