package io.github.planfacts.audit.rules;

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
  public static List<Diagnosis> diagnose(Suspect suspect) {
    return ALL.stream().flatMap(rule -> rule.diagnose(suspect).stream()).toList();
  }
}
