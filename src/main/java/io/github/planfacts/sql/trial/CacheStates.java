package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.cache.Caches;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Relations that are put in a cache state right before the execution. Counters then prove it. */
record CacheStates(Map<String, Eviction> states) implements Condition {
  @Override
  public String label() {
    return "evicting";
  }

  @Override
  public List<String> items() {
    return Conditions.pairs(states);
  }

  @Override
  public boolean writes() {
    return false;
  }

  @Override
  public void apply(Trial trial) {
    // A plan does not depend on the caches, and anything done now could be disturbed.
  }

  @Override
  public <T> T around(Trial trial, Jdbc.Call<T> execution) throws SQLException {
    EventTriggers.mute(trial); // An eviction may create its extensions.
    Caches.Attempt<T> attempt =
        new Caches(trial.connection(), trial.sql())
            .attempt(
                execution,
                () ->
                    Subtransaction.run(
                        trial.connection(),
                        () -> trial.run(trial.sql(), executed -> Jdbc.rowsOf(executed, row -> 0))));
    attempt.proof().tell(trial.listener(), trial.sql().name());
    attempt
        .proof()
        .flaw()
        .ifPresent(
            flaw ->
                trial.spoil(
                    Caches.refusal(
                        trial.sql(),
                        "in the last of %s attempts, %s.\n%s"
                            .formatted(Trial.ATTEMPTS, flaw.what(), flaw.remedy()))));
    return attempt.result();
  }
}
