package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import java.util.List;

/** The one set of rules, for findings and for the messages of failed assertions. */
public final class Rules {
  /**
   * The most particular cause comes first. Statistics lead, since no index is as cheap as ANALYZE.
   */
  private static final List<Rule> ALL =
      List.of(
          new DeepOffsetRule(),
          new NotInSubqueryRule(),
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
          new UnexplainedRule());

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
    return cause == Cause.NO_PARTITION_PRUNING || UnexplainedRule.outOfReach(waste).isPresent();
  }

  public static boolean statisticsAreToBlame(Waste waste) {
    return StaleStatisticsRule.isEvident(waste);
  }
}
