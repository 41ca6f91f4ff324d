package io.github.planfacts.assertions;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.sql.Sql;

/** The assertion that a statement wastes no work. */
public final class StatementAssert extends ClaimAssert<StatementAssert, Sql> {
  private final Audit audit;

  StatementAssert(Audit audit, Sql actual) {
    super(actual, StatementAssert.class);
    this.audit = audit;
  }

  /**
   * Passes if {@link Audit#findings} gives none. Where a table has too few rows to show waste, the
   * statement is judged at assumed sizes too. Work that cannot be judged is a set-up error.
   *
   * <pre>{@code
   * assertThat(Audit.of(db), Sql.of("SELECT * FROM orders WHERE id = 7")).hasNoFindings();     // passes
   * assertThat(Audit.of(db), Sql.of("SELECT * FROM orders WHERE id + 0 = 7")).hasNoFindings(); // fails
   * }</pre>
   */
  public StatementAssert hasNoFindings() {
    return conclude(audit.forClaim(actual).hasNoFindings(actual.name()));
  }
}
