package io.github.planfacts.measure.builds;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.Capability;
import io.github.planfacts.sql.PgSession;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.function.FailableRunnable;
import org.postgresql.core.BaseConnection;

/**
 * Makes the three servers' databases alike, so that chance in the set-up is not taken for a
 * difference between the builds. It works in the sessions that are measured, since only those see
 * their temporary tables and their uncommitted work.
 */
public final class Alignment {
  private static final String CAN_WRITE =
      "SELECT current_setting('is_superuser')::bool AND NOT current_setting('transaction_read_only')::bool AND current_setting('transaction_isolation') = 'read committed'";
  private static final String READING =
      "SET LOCAL extra_float_digits = 3; SET LOCAL synchronize_seqscans = off; SET LOCAL jit = off";

  private final Set<String> notes = new LinkedHashSet<>();

  /** Aligns the statistics, and the rows if those may have changed since the last time. */
  public void align(PerServer<Side> sides, boolean rowsToo, Configuration configuration) {
    if (!sides.all().stream().allMatch(side -> side.build().server().has(Capability.SUPERUSER))) {
      notes.add(
          "Warning: it takes a superuser to give the servers the same rows and statistics, so each has its own.");
    } else if (sides
        .baseline()
        .ask("a look at the session", connection -> Jdbc.isTrue(connection, CAN_WRITE))) {
      alignIn(sides, rowsToo, configuration);
    } else {
      PerServer<Side> others =
          sides.map(
              side ->
                  new Side(
                      side.build(),
                      side.database(),
                      PgSession.open(side.database().dataSource(Map.of("lock_timeout", "10s")))));
      try {
        alignIn(others, rowsToo, configuration);
      } finally {
        others.all().forEach(side -> side.db().close());
      }
    }
  }

  private void alignIn(PerServer<Side> sides, boolean rowsToo, Configuration configuration) {
    if (rowsToo) {
      notes.addAll(
          Progress.during(
              "Checking that the servers have the same rows", new SameRows(sides)::make));
    }
    PerServer<String> targets =
        sides.map(
            side ->
                side.ask(
                    "a look at the settings",
                    connection -> Jdbc.text(connection, "SHOW default_statistics_target")));
    if (configuration.keepsOwnStatistics() || !targets.baseline().equals(targets.candidate())) {
      notes.add(
          "Each server has the statistics of its own ANALYZE, whose sample can change a plan.");
    } else if (new SameStatistics(sides).make()) {
      notes.add("Where ANALYZE took a sample, all servers were given the baseline's statistics.");
    }
  }

  /** Whether a seed gives random() the same values on both builds. It changed in 15. */
  public static boolean haveSameRandom(PerServer<Build> builds) {
    return builds.baseline().seededRandom().equals(builds.candidate().seededRandom());
  }

  /** What was done, for the reader of the table. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** Reads values in full, and rows in the order in which they lie. */
  static <T> T reading(BaseConnection connection, Jdbc.Call<T> work) throws SQLException {
    return Subtransaction.run(
        connection,
        () -> {
          Jdbc.execute(connection, READING);
          return work.call();
        });
  }

  /** Writes all or nothing, and sets off no trigger. */
  static void writing(BaseConnection connection, FailableRunnable<SQLException> work)
      throws SQLException {
    try (Subtransaction scope = new Subtransaction(connection)) {
      String role = Jdbc.text(connection, "SHOW session_replication_role");
      Jdbc.execute(connection, "SET LOCAL session_replication_role = replica");
      work.run();
      Jdbc.execute(connection, "SET LOCAL session_replication_role = " + role);
      scope.keep();
    }
  }
}
