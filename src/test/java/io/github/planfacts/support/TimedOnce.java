package io.github.planfacts.support;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Runner;
import java.time.Duration;
import java.util.Optional;

/** One sample of a timing, without its rounds. */
public final class TimedOnce {
  private TimedOnce() {}

  public static Duration of(PgSession db, Sql sql, Plan shown) {
    return new Runner(db.session(), sql).time(Optional.of(shown), EvidenceListener.NONE);
  }
}
