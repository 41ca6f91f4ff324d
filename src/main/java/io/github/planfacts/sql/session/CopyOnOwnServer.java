package io.github.planfacts.sql.session;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.sizes.RealData;
import io.github.planfacts.sql.sizes.SchemaCopy;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import io.github.planfacts.sql.trial.Conditions;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.postgresql.core.BaseConnection;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Where a session's statements are planned at a size if its own database cannot be given one: on a
 * copy of its schema, on an embedded server of the same major version.
 */
final class CopyOnOwnServer implements AutoCloseable {
  /** The servers that hold copies of schemas, by major version. They end with the JVM. */
  private static final Map<Integer, PostgresServer> SERVERS = new ConcurrentHashMap<>();

  private static final String OBSTACLE =
      """
      SELECT CASE WHEN NOT rolsuper THEN 'the role is no superuser'
        WHEN current_setting('transaction_read_only')::bool THEN 'the session is read-only'
        WHEN version() ~* 'windows|msvc|mingw|visual c' THEN 'the server runs on Windows' ELSE '' END
      FROM pg_roles WHERE rolname = session_user
      """;

  private static final String SETTINGS =
      """
      SELECT 'search_path', array_to_string(ARRAY(SELECT quote_ident(name) FROM unnest(current_schemas(false)) AS name), ', ')
      UNION ALL SELECT name, setting FROM pg_settings WHERE source <> 'default' AND context = 'user' AND (%s OR name = 'work_mem')
      UNION ALL SELECT name, value FROM unnest(?::text[]) AS name, current_setting(name, true) AS value WHERE value IS NOT NULL
      """
          .formatted(Sizing.IS_PLANNERS);

  private final BaseConnection original;
  private final Configuration configuration;
  private Optional<Open> open = Optional.empty();

  private record Open(
      SchemaCopy schema, Database database, Session session, Map<String, String> gaps) {}

  /** A session, and the statement as it is to be planned there. */
  record Place(Session session, Sql sql) {}

  CopyOnOwnServer(BaseConnection original, Configuration configuration) {
    this.original = original;
    this.configuration = configuration;
  }

  /** Why the database cannot be given a size, if the session or the server says so. */
  Optional<String> obstacle(SizeSource sizes) throws SQLException {
    String obstacle = Subtransaction.run(original, () -> Jdbc.text(original, OBSTACLE));
    if (!obstacle.isEmpty() && sizes.realData() == RealData.Policy.REFUSE) {
      RealData.refuse(original, sizes);
    }
    return Optional.of(obstacle).filter(text -> !text.isEmpty());
  }

  Place placeFor(Sql sql, SizeSource sizes, String obstacle) throws SQLException {
    SchemaCopy schema =
        new SchemaCopy(original, Optional.ofNullable(sql.conditions().settings().get("role")));
    Open copy = opened(schema);
    Object read = schema.settingsReadWith(sql.text());
    Map<String, String> settings =
        Subtransaction.run(original, () -> Records.pairs(original, SETTINGS, read));
    settings.putAll(sql.conditions().settings());
    settings.put("role", SchemaCopy.ROLE);
    Conditions conditions =
        sql.conditions()
            .withSizes(
                sizes.onCopy(
                    "This was planned on a copy of the schema, on a server of planfacts' own, since %s. The copy has no foreign tables, and only the extensions of PostgreSQL's contrib."
                        .formatted(obstacle),
                    copy.gaps()));
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      conditions = conditions.withSetting(setting.getKey(), setting.getValue());
    }
    return new Place(copy.session(), sql.under(conditions));
  }

  private Open opened(SchemaCopy schema) throws SQLException {
    if (open.filter(known -> known.schema().equals(schema)).isEmpty()) {
      close();
      PostgresServer server =
          SERVERS.computeIfAbsent(
              original.getMetaData().getDatabaseMajorVersion(),
              version -> ServerSpec.embedded(String.valueOf(version)).with("fsync", "off").start());
      // The copy names a language's collation on each column that has one.
      Database database = server.createDatabase(Dataset.inLocale("C", schema));
      PGSimpleDataSource source = (PGSimpleDataSource) database.dataSource();
      source.setStringType(original.getStringVarcharFlag() ? "varchar" : "unspecified");
      Session session = Session.open(source, configuration);
      Map<String, String> gaps = session.lend(Sql.of("a copy of the schema"), SchemaCopy::gapsOf);
      open = Optional.of(new Open(schema, database, session, gaps));
    }
    return open.orElseThrow();
  }

  @Override
  public void close() {
    open.ifPresent(
        known -> {
          known.session().close();
          known.database().close();
        });
    open = Optional.empty();
  }
}
