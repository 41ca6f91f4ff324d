package io.github.planfacts.server.standin;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.ScriptLoader;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.sizes.DumpReader;
import io.github.planfacts.server.sizes.SizeFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * Loads a dump into a template database, making it a stand-in. The server restores the statistics
 * itself, since it takes kinds that a {@link SizeFile} does not hold, such as those of ranges.
 */
public final class StatisticsDump {
  /**
   * Keeps the dump's event triggers and functions from running for, or in place of, our statements.
   */
  static final String OWN_SETTINGS =
      "SET event_triggers = off; SET search_path = pg_catalog; SET jit = off";

  private static final int FIRST_VERSION = 18;
  private static final String HOW_TO_DUMP =
      "Make it with pg_dump --no-data --statistics, of 18 or later, after ANALYZE.";
  private static final Pattern ROWS =
      Pattern.compile(
          "INSERT|COPY .* FROM .*|SELECT PG_CATALOG \\. (LO_OPEN|LOWRITE|LO_CLOSE) \\(\\)");
  private static final Pattern UNDOES =
      Pattern.compile("(ANALY[SZ]E|VACUUM|REFRESH MATERIALIZED)\\b.*");
  // Updates the catalog directly, because an ALTER TABLE for each of thousands of partitions takes
  // seconds.
  private static final String KEEP_AUTOVACUUM_OUT =
      """
      UPDATE pg_class SET relispopulated = true, reloptions = ARRAY(
        SELECT option FROM unnest(reloptions) AS option WHERE option !~ '^autovacuum_'
        UNION ALL SELECT 'autovacuum_enabled=false')
      WHERE oid >= 16384 AND relkind IN ('r', 'm')
      """;
  private static final String TABLES =
      "SELECT oid::regclass FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm', 'p')";

  private final Path dump;
  private final DumpReader reader;
  private final LoadNotices notices = new LoadNotices(false);
  private final List<ScriptStatement> sizes = new ArrayList<>();
  private boolean hasTables;

  private StatisticsDump(Path dump) {
    this.dump = dump;
    this.reader = new DumpReader(dump);
  }

  public static void load(Path dump, DataSource template) throws SQLException {
    try (Connection connection = template.getConnection()) {
      int version = connection.getMetaData().getDatabaseMajorVersion();
      if (version < FIRST_VERSION) {
        throw new SetupException(
            "PostgreSQL %s cannot restore statistics, so a stand-in needs 18 or later. Use -Dplanfacts.version=18."
                .formatted(version));
      }
      StandIn.requireOwnDatabase(connection);
      Jdbc.execute(connection, OWN_SETTINGS);
      StatisticsDump loading = new StatisticsDump(dump);
      loading.hasTables = !Jdbc.texts(connection, TABLES).isEmpty();
      loading.restore(template);
      loading.finish(connection, version);
    }
  }

  private void restore(DataSource template) throws SQLException {
    try (ScriptLoader loader = new ScriptLoader(template, notices, this::setAside)) {
      loader.load(List.of(dump));
      // Sizes are restored last: with autovacuum on, building an index records its table as empty.
      sizes.forEach(loader::run);
    }
    if (sizes.isEmpty()) {
      throw new SetupException(dump + " has no statistics. " + HOW_TO_DUMP);
    }
  }

  private boolean setAside(ScriptStatement statement) {
    hasTables |= statement.outline().matches("CREATE (\\w+ )?(TABLE|VIEW) .*");
    reader.take(statement);
    if (statement.is(ROWS) || statement.is(UNDOES)) {
      notices.passedOver("rows, and what would count them", statement.place());
      return true;
    }
    if (DumpReader.isSize(statement) && !hasTables) {
      throw new SetupException(dump + " has statistics, but no tables for them. " + HOW_TO_DUMP);
    }
    return DumpReader.isSize(statement) && sizes.add(statement);
  }

  private void finish(Connection connection, int serverVersion) throws SQLException {
    Jdbc.execute(connection, KEEP_AUTOVACUUM_OUT);
    if (Jdbc.texts(connection, TABLES + " AND reltuples > 0").isEmpty()) {
      throw new SetupException(
          "By the statistics in " + dump + ", no table has rows. " + HOW_TO_DUMP);
    }
    StandIn.recordSizes(connection);
    SizeFile told = reader.file();
    StandInCollation.adopt(connection, told.locale());
    if (told.majorVersion() > 0 && told.majorVersion() != serverVersion) {
      Progress.say(
          "The dump is of PostgreSQL %s, and the stand-in plans as %s does."
              .formatted(told.majorVersion(), serverVersion));
    }
  }
}
