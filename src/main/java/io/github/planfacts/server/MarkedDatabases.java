package io.github.planfacts.server;

import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Marks;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Creates and drops databases. Each is named after its run and marked with a comment that repeats
 * its name, and nothing else is ever dropped: not a namesake, and not one that a user renamed. A
 * run is live while a session that bears its name is connected.
 */
final class MarkedDatabases {
  private static final String MARKED =
      """
      SELECT datname FROM pg_database
      WHERE datname ~ '^planfacts_[0-9a-f]{16}_[0-9]+$'
        AND shobj_description(oid, 'pg_database') = ? || datname
        AND pg_get_userbyid(datdba) = current_user
      """;

  private static final String SETTINGS =
      """
      SELECT format('SELECT set_config(%L, %L, true); ALTER DATABASE %I SET %I FROM CURRENT',
        option_name, option_value, ?::text, option_name)
      FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase, pg_options_to_table(setconfig)
      WHERE datname = ? AND setrole = 0 AND option_name <> 'role'
      """;

  private final Endpoint endpoint;
  private final boolean hasOptions;
  private final String run = "planfacts_" + ServerDefaults.token(8);
  private final AtomicInteger count = new AtomicInteger();

  MarkedDatabases(Endpoint endpoint, boolean hasOptions) {
    this.endpoint = endpoint;
    this.hasOptions = hasOptions;
  }

  /** The session that tells other runs that this one is live, for as long as it stays open. */
  Connection openLease() throws SQLException {
    Connection lease = endpoint.connect(Map.of("idle_session_timeout", "0"));
    lease.setClientInfo("ApplicationName", run);
    return lease;
  }

  /** In UTF-8 and the C locale, so that sizes and sort orders are the same on every server. */
  String createEmpty() {
    return create(
        "TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'"
            + (hasOptions ? " LOCALE_PROVIDER libc" : ""));
  }

  String copy(String template) {
    return create("TEMPLATE " + template + (hasOptions ? " STRATEGY FILE_COPY" : ""));
  }

  /** CREATE DATABASE leaves out what ALTER DATABASE ... SET gave the template. */
  void copySettings(String template, String clone) throws SQLException {
    try (Connection admin = endpoint.connect(Map.of())) {
      // By way of the session, since only the server knows how each setting's lists are quoted.
      for (String setting : Jdbc.texts(admin, SETTINGS, clone, template)) {
        Jdbc.execute(admin, setting);
      }
    }
  }

  /** Ends the sessions that a dataset left open, since a template in use cannot be copied. */
  void seal(String template) {
    execute(
        "Could not close the template",
        """
        ALTER DATABASE %s ALLOW_CONNECTIONS false;
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = '%<s' AND usename = current_user
        """
            .formatted(template));
  }

  void drop(String name) {
    dropWhere("datname = '" + name + "'");
  }

  void dropThisRun() {
    dropWhere("starts_with(datname, '" + run + "_')");
  }

  void dropDeadRuns() {
    dropWhere(
            "NOT EXISTS (SELECT FROM pg_stat_activity"
                + " WHERE application_name = substring(pg_database.datname FOR %d))"
                    .formatted(run.length()))
        .forEach(name -> Progress.say("Dropped " + name + ", left by a run that was killed"));
  }

  private String create(String options) {
    String name = run + "_" + count.incrementAndGet();
    // Sent together, so that the server marks the database even if the JVM dies meanwhile.
    execute(
        "Could not create a database",
        "CREATE DATABASE %s %s; COMMENT ON DATABASE %s IS %s"
            .formatted(name, options, name, Text.literal(Marks.DATABASE + name)));
    return name;
  }

  private List<String> dropWhere(String condition) {
    try (Connection admin = endpoint.connect(Map.of())) {
      List<String> names = Jdbc.texts(admin, MARKED + " AND " + condition, Marks.DATABASE);
      for (String name : names) {
        Jdbc.execute(admin, "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
      }
      return names;
    } catch (SQLException e) {
      throw Faults.of("Could not drop a database of planfacts", e);
    }
  }

  private void execute(String what, String sql) {
    try (Connection admin = endpoint.connect(Map.of())) {
      Jdbc.execute(admin, sql);
    } catch (SQLException e) {
      throw Faults.of(what, e);
    }
  }
}
