package io.github.planfacts.audit;

import io.github.planfacts.audit.judging.AuditResult;
import java.util.Optional;

/**
 * Work that a statement wastes on one table, from {@link Audit#findings} or {@link Audit#risks}.
 */
public final class Finding {
  private final AuditResult.Item item;

  Finding(AuditResult.Item item) {
    this.item = item;
  }

  /** The name of its cause, such as {@code missing-index}, or {@code unexplained}. */
  public String cause() {
    return item.cause();
  }

  /** The table with its schema, such as {@code public.orders}. For a partition it is the root. */
  public String table() {
    return item.table();
  }

  /**
   * SQL that was tried, and made the statement at least five times cheaper. {@code db.execute} can
   * run it. It is empty if the remedy is a rewrite, or if the session could try nothing.
   */
  public Optional<String> fix() {
    return item.fix();
  }

  /** A few lines that say what is wasted, why, and what to do, with the figures of the trial. */
  @Override
  public String toString() {
    return item.text();
  }
}
