package io.github.planfacts.audit;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.audit.judging.AuditResult;
import io.github.planfacts.audit.judging.FewRows;
import io.github.planfacts.audit.judging.Request;
import io.github.planfacts.audit.judging.StatementAudit;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.time.Duration;
import java.util.List;

/**
 * Finds the work that a statement wastes, on the rows that its database has. It needs no claim.
 *
 * <pre>{@code
 * for (Finding finding : Audit.of(db).findings(Sql.of("SELECT * FROM orders WHERE customer = ?", 42))) {
 *   System.out.println(finding);
 * }
 * }</pre>
 *
 * <p>The statement is run, perhaps several times, and fixes are tried on its tables. All that is
 * rolled back. While an index is tried, other sessions cannot write to its table.
 *
 * <p>It waits five seconds for a table's lock, and a minute for an index. Dead rows wait for
 * VACUUM, and {@code pg_stat} counts the work. For a superuser, event triggers are off meanwhile.
 */
public final class Audit {
  private final PgSession db;
  private final Duration limit;

  private Audit(PgSession db, Duration limit) {
    this.db = db;
    this.limit = limit;
  }

  /** An audit under the session's role, settings and search path. */
  public static Audit of(PgSession db) {
    return new Audit(db, StatementAudit.LIMIT);
  }

  /**
   * With another limit than five seconds for one execution. A statement that runs longer is
   * stopped, and judged by its estimates.
   */
  public Audit stoppingAfter(Duration limit) {
    if (limit.toMillis() < 10 || limit.compareTo(Duration.ofDays(1)) > 0) {
      throw new SetupException(
          "The limit of an audit is from 10 milliseconds to a day, not " + limit + ".");
    }
    return new Audit(db, limit);
  }

  /**
   * The statement's findings, the worst first. A healthy statement has none. On ten rows nothing is
   * wasted, so use {@link Sql#at} there. Work that could not be judged is told on the console.
   *
   * @throws SetupException if the statement fails
   */
  public List<Finding> findings(Sql sql) {
    AuditResult result = StatementAudit.of(db.session(), sql, new Request(limit, false, false));
    EvidenceListener listener = CurrentTest.listener();
    result.findings().forEach(finding -> listener.onNote(finding.text()));
    result
        .blindSpots()
        .forEach(
            spot ->
                Progress.say(
                    "Not judged in "
                        + Text.brief(Passwords.masked(sql.text()), 120)
                        + ": "
                        + spot));
    return result.findings().stream().map(Finding::new).toList();
  }

  /**
   * The work that the statement would waste on other plausible data than the likeliest, as when the
   * searched state is rare. Each risk states its condition, and gives a query that settles it in
   * production. None is among the {@link #findings}.
   *
   * <p>Only assumed sizes leave the data open, so audit {@code sql.at(Sizes.assumed())}. Real rows
   * and an export give no risks.
   *
   * @throws SetupException if the statement fails
   */
  public List<Finding> risks(Sql sql) {
    return StatementAudit.of(db.session(), sql, new Request(limit, false, true)).risks().stream()
        .map(Finding::new)
        .toList();
  }

  /**
   * The audit behind a claim, which also judges at assumed sizes where a table has few rows.
   *
   * @hidden
   */
  @Internal
  public AuditResult forClaim(Sql sql) {
    return new FewRows(db.session(), CurrentTest.context().configuration()).audit(sql, limit);
  }
}
