package io.github.planfacts.audit.judging;

import java.time.Duration;

/**
 * What is asked of the audit of a statement.
 *
 * @param limit how long one execution may take
 * @param hasRun whether the application has run it, so that the rows may show its effects
 */
public record Request(Duration limit, boolean hasRun, boolean wantsRisks) {
  /** For a statement that a capture has seen. */
  static final Request CAPTURED = new Request(StatementAudit.LIMIT, true, false);

  /** For one that a suite has run. */
  public static final Request RECORDED = new Request(StatementAudit.LIMIT, true, true);
}
