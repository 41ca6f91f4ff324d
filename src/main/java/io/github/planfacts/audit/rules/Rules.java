package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import java.util.List;
import java.util.Set;

/** The one set of rules, for findings and for the messages of failed assertions. */
public final class Rules {
  /**
   * The most particular cause comes first. Statistics lead, since no index is as cheap as ANALYZE.
   */
  private static final List<Rule> ALL =
      List.of(
          new DeepOffsetRule(),
          new JoinFanOutRule(),
          new NoOpUpdateRule(),
          new NotInSubqueryRule(),
          DeadRowsRule.ALONE,
          StaleStatisticsRule.ANALYZE,
          StaleStatisticsRule.EXTENDED,
          new RowSecurityRule(),
          NoPartitionPruningRule.JOINED_KEY,
          NoPartitionPruningRule.HIDDEN_KEY,
          new VolatileFunctionRule(),
          UnindexedForeignKeyRule.CHECK,
          new TypeMismatchRule(),
          new PatternMatchRule(),
          new OrConditionRule(),
          new ExpressionOnColumnRule(),
          new PartialIndexMismatchRule(),
          new IndexColumnOrderRule(),
          OrderByLimitRule.LIST,
          OrderByLimitRule.INDEX,
          OrderByLimitRule.SORT,
          new CorrelatedSubqueryRule(),
          UnindexedForeignKeyRule.LOOKUP,
          new MissingIndexRule(),
          NoPartitionPruningRule.ABSENT_KEY,
          new FirstOfEachGroupRule(),
          new AggregateBeforeFilterRule(),
          OrderByLimitRule.UNION,
          new HopefulLimitRule(),
          DeadRowsRule.BESIDE_LIVE_ONES,
          new UnexplainedRule(),
          new PlannersChoiceRule());

  private static final Set<Cause> BEYOND_AN_INDEX =
      Set.of(
          Cause.NO_PARTITION_PRUNING,
          Cause.DISTINCT_READS_ALL,
          Cause.LATEST_PER_GROUP,
          Cause.COUNT_FOR_EXISTENCE,
          Cause.AGGREGATE_BEFORE_FILTER,
          Cause.DEAD_ROWS);

  private Rules() {}

  /** All that may be wrong with a scan, the likeliest first. */
  public static List<Diagnosis> diagnose(TableScan scan) {
    return ALL.stream().flatMap(rule -> rule.diagnose(scan).stream()).toList();
  }

  /** The same for a scan whose waste is known, of which the rules can tell more. */
  public static List<Diagnosis> diagnose(Waste waste) {
    return ALL.stream().flatMap(rule -> rule.diagnose(waste).stream()).toList();
  }

  /** Whether a diagnosis of this cause is still right after an index was tried in vain. */
  public static boolean survivesFailedIndex(Cause cause, Waste waste) {
    boolean repeatsItself =
        cause == Cause.CORRELATED_SUBQUERY
            && waste
                .surplus()
                .flatMap(Waste.Surplus::repetition)
                .filter(runs -> runs.repeats() > 1)
                .isPresent();
    return BEYOND_AN_INDEX.contains(cause)
        || repeatsItself
        || (cause == Cause.ORDER_BY_LIMIT && OrderByLimitRule.UNION.diagnose(waste).isPresent())
        || UnexplainedRule.outOfReach(waste).isPresent();
  }

  /**
   * Whether the scan's own filter keeps so few rows that reading it is waste, with or without a
   * fix.
   */
  public static boolean isPlain(Waste waste) {
    return waste.work().filter(UnexplainedRule::keepsFewRows).isPresent()
        && waste.scan().firstDecisive(test -> test.place() == Criterion.Place.FILTER).isPresent();
  }

  public static boolean statisticsAreToBlame(Waste waste) {
    return StaleStatisticsRule.isEvident(waste);
  }
}
