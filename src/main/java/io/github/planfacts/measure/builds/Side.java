package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.session.SessionReplay;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A session on one server of a comparison, and the database that it is in. */
public record Side(Build build, Database database, PgSession db) {
  private static final String OVERRIDDEN =
      "SELECT name FROM pg_settings WHERE lower(name) = ANY (?) AND source IN ('client', 'session', 'database', 'user', 'database user')";
  private static final String HAS_TEMPORARY_TABLES =
      "SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = pg_my_temp_schema())";
  private static final String IS_ALONE =
      "SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend')";

  /** A session that has just been closed takes a moment to end. */
  private static final Duration SESSIONS_END = Duration.ofSeconds(1);

  /** Does our own work on the session's connection. */
  public <T> T ask(String what, Session.Turn<T> work) {
    return db.session().lend(Sql.of(what).named(build.role()), work);
  }

  /** The settings that its server was given, and that this session has other values for. */
  List<String> overriddenSettings() {
    Object given = build.givenSettings().keySet().toArray(String[]::new);
    return ask("a look at the settings", connection -> Jdbc.texts(connection, OVERRIDDEN, given));
  }

  void pin() {
    build.pin(ask("a look at the session", connection -> (long) connection.getBackendPID()));
  }

  /** Says why a copy of the database could not stand in for it. */
  Optional<String> obstacleToCopy() {
    return ask(
        "a look at the session",
        connection -> {
          if (Subtransaction.isInTransaction(connection)) {
            return Optional.of("it is in an open transaction");
          }
          if (Jdbc.isTrue(connection, HAS_TEMPORARY_TABLES)) {
            return Optional.of("its session has temporary tables");
          }
          return Pause.until(
                  SESSIONS_END,
                  () -> ask("a look at the sessions", again -> Jdbc.isTrue(again, IS_ALONE)))
              ? Optional.empty()
              : Optional.of("another session is open");
        });
  }

  /** A copy of the database as it is now. Closing it drops it. */
  public Database copy() {
    return ask("a copy of the database", connection -> build.server().copy(database, connection));
  }

  /**
   * Does the work on a copy of the database, in a session that is like this one for the statement.
   */
  <T> T onCopy(Sql sql, Function<Side, T> work) {
    List<String> replay =
        ask("a look at the session", connection -> SessionReplay.of(connection, sql.text()));
    try (Database copy = copy();
        PgSession session = PgSession.open(copy.dataSource())) {
      Side side = new Side(build, copy, session);
      side.execute("the session's settings", replay);
      return work.apply(side);
    }
  }

  private void execute(String what, List<String> statements) {
    ask(
        what,
        connection -> {
          Jdbc.execute(connection, String.join("\n;", statements));
          return statements;
        });
  }
}
