package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.ownership.DatabaseMark;
import io.github.planfacts.server.sizes.Collation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Creates and drops databases. Each is named after its run and marked with a comment that repeats
 * its name. No other database is ever dropped, not even an unmarked one with a matching name or one
 * that a user renamed. A run counts as live while a session with its application name is connected.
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

  private static final List<String> NO_SUCH_LOCALE = List.of("42809", "22023", "0A000");

  private final Endpoint endpoint;
  private final Configuration configuration;
  private final boolean hasOptions;
  private final String run = "planfacts_" + ServerDefaults.token(8);
  private final AtomicInteger count = new AtomicInteger();
  private final AtomicBoolean toldOfNoLanguage = new AtomicBoolean();

  MarkedDatabases(Endpoint endpoint, Configuration configuration, boolean hasOptions) {
    this.configuration = configuration;
    this.endpoint = endpoint;
    this.hasOptions = hasOptions;
  }

  /**
   * Opens the session that tells other runs that this one is live, for as long as it stays open.
   */
  Connection openLease() throws SQLException {
    Connection lease = endpoint.connect(Map.of("idle_session_timeout", "0"), configuration);
    lease.setClientInfo("ApplicationName", run);
    return lease;
  }

  /**
   * Creates a database in UTF-8, by default with a language's collation. ICU stands in for a locale
   * that the server's machine lacks. C never does, since a plain index serves more there.
   */
  String createEmpty(Optional<String> asked) {
    String locale = asked.orElse(ServerDefaults.LOCALE);
    return inSystemLocale(locale)
        .or(() -> byIcu(locale))
        .or(() -> asked.isEmpty() ? byCodePoints() : Optional.empty())
        .orElseThrow(
            () ->
                new SetupException(
                    "The server's machine has no locale %s in UTF-8. Install it, name another in planfacts.locale, or take a language on PostgreSQL 15 or later with ICU, which stands in for it."
                        .formatted(locale)));
  }

  private Optional<String> inSystemLocale(String locale) {
    return ifKnown(
        "LOCALE " + Quoting.literal(locale) + (hasOptions ? " LOCALE_PROVIDER libc" : ""));
  }

  private Optional<String> byIcu(String locale) {
    if (!hasOptions || locale.startsWith("C")) {
      return Optional.empty();
    }
    String icu = " LOCALE_PROVIDER icu ICU_LOCALE " + Quoting.literal(Collation.icuName(locale));
    // Text search still asks the system which characters are letters.
    return ifKnown("LOCALE 'C.UTF-8'" + icu).or(() -> ifKnown("LOCALE 'C'" + icu));
  }

  /** The planner treats the system's C.UTF-8 as it does a language, and only C and POSIX apart. */
  private Optional<String> byCodePoints() {
    Optional<String> created = inSystemLocale("C.UTF-8");
    if (created.isPresent() && !toldOfNoLanguage.getAndSet(true)) {
      Progress.say(
          "The server has neither the locale %s nor ICU, so its databases get C.UTF-8. Indexes serve the same queries there as in a language's locale, but capitals sort before small letters."
              .formatted(ServerDefaults.LOCALE));
    }
    return created;
  }

  private Optional<String> ifKnown(String locale) {
    try {
      return Optional.of(create("TEMPLATE template0 ENCODING 'UTF8' " + locale));
    } catch (SetupException e) {
      if (e.getCause() instanceof SQLException cause
          && NO_SUCH_LOCALE.contains(String.valueOf(cause.getSQLState()))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  String copy(String template) {
    return create(copying(template));
  }

  /** A database can be copied while it is in use, if its only session does the copying. */
  String copy(String original, Connection onlySession) throws SQLException {
    String name = nextName();
    Jdbc.execute(onlySession, creating(name, copying(original)));
    return name;
  }

  private String copying(String template) {
    return "TEMPLATE " + template + (hasOptions ? " STRATEGY FILE_COPY" : "");
  }

  /** Copies the template's ALTER DATABASE ... SET values, which CREATE DATABASE leaves out. */
  void copySettings(String template, String clone) throws SQLException {
    try (Connection admin = endpoint.connect(Map.of(), configuration)) {
      // Each value is set in the session and taken FROM CURRENT, because only the server knows how
      // each setting's lists are quoted.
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
    String name = nextName();
    execute("Could not create a database", creating(name, options));
    return name;
  }

  private String nextName() {
    return run + "_" + count.incrementAndGet();
  }

  /**
   * Both are sent together, so that the server marks the database even if the JVM dies meanwhile.
   */
  private static String creating(String name, String options) {
    return "CREATE DATABASE %s %s; COMMENT ON DATABASE %s IS %s"
        .formatted(name, options, name, Quoting.literal(DatabaseMark.COMMENT + name));
  }

  private List<String> dropWhere(String condition) {
    try (Connection admin = endpoint.connect(Map.of(), configuration)) {
      List<String> names = Jdbc.texts(admin, MARKED + " AND " + condition, DatabaseMark.COMMENT);
      for (String name : names) {
        Jdbc.execute(admin, "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
      }
      return names;
    } catch (SQLException e) {
      throw SetupErrors.of("Could not drop a database of planfacts", e);
    }
  }

  private void execute(String what, String sql) {
    try (Connection admin = endpoint.connect(Map.of(), configuration)) {
      Jdbc.execute(admin, sql);
    } catch (SQLException e) {
      throw SetupErrors.of(what, e);
    }
  }
}
