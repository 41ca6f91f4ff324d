package io.github.planfacts.story.claims;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.text.Wording;
import io.github.planfacts.server.Database;
import io.github.planfacts.story.format.Directive;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/**
 * The connection on which conditions are evaluated, so that they leave the story's own as they are.
 */
final class Referee implements AutoCloseable {
  private static final Map<String, String> SETTINGS =
      Map.of("default_transaction_read_only", "on", "lock_timeout", "5s");
  private static final String IS_KNOWN =
      """
      SELECT EXISTS (SELECT FROM pg_class WHERE relname = word) OR EXISTS (SELECT FROM pg_proc WHERE proname = word)
        OR EXISTS (SELECT FROM pg_type WHERE typname = word) OR EXISTS (SELECT FROM pg_namespace WHERE nspname = word)
        OR EXISTS (SELECT FROM pg_attribute WHERE attname = word) OR EXISTS (SELECT FROM pg_constraint WHERE conname = word)
        OR EXISTS (SELECT FROM pg_collation WHERE collname = word)
        OR coalesce((SELECT upper(keyword.word) = wanted.word OR catcode = 'U' AND in_story FROM pg_get_keywords() AS keyword WHERE keyword.word = lower(wanted.word)), in_story)
      FROM (SELECT ?::name, ?::bool) AS wanted(word, in_story)
      """;
  private static final String KINDS = "SELECT relkind FROM pg_class WHERE relname = ?::name";

  private final Database database;
  private @Nullable Connection connection;

  Referee(Database database) {
    this.database = database;
  }

  /** The value of a condition, which is empty for NULL, where each measure has these columns. */
  Optional<Object> evaluate(
      Directive directive, String sql, Map<String, List<String>> columnsByMeasure) {
    try (Statement statement = connection().createStatement()) {
      DatabaseMetaData server = connection().getMetaData();
      StringBuilder query =
          new StringBuilder(
              "SELECT (%s) FROM (SELECT %s AS major, %s AS minor) AS \"the server\""
                  .formatted(
                      sql, server.getDatabaseMajorVersion(), server.getDatabaseMinorVersion()));
      columnsByMeasure.forEach(
          (measure, columns) ->
              query.append(
                  ", (SELECT %s) AS %s"
                      .formatted(String.join(", ", columns), Quoting.identifier(measure))));
      statement.setEscapeProcessing(false);
      statement.execute(query.toString());
      List<Optional<Object>> values =
          Jdbc.rowsOf(statement, row -> Optional.ofNullable(row.getObject(1)));
      if (values.size() != 1) {
        throw directive.error(
            "This gives %s, and must give one. Use EXISTS or an aggregate."
                .formatted(Text.counted(values.size(), "value")));
      }
      return values.get(0);
    } catch (SQLException e) {
      throw directive.error(
          "The server cannot evaluate this: %s\nA condition sees major, minor, variables such as :n, and figures such as lookup.rows. It runs on a connection of its own, which sees only what is committed."
              .formatted(
                  SetupErrors.details(e)
                      .map(ServerErrorMessage::getMessage)
                      .orElseGet(e::toString)));
    }
  }

  /** The names in the database, and these that a story has used. */
  Wording.Names names(Set<String> storyWords) {
    Map<String, Boolean> known = new HashMap<>();
    return new Wording.Names() {
      @Override
      public boolean isKnown(String name) {
        return known.computeIfAbsent(
            name, word -> ask(IS_KNOWN, word, storyWords.contains(word)).contains("t"));
      }

      @Override
      public List<String> kindsOf(String name) {
        return ask(KINDS, name);
      }
    };
  }

  private List<String> ask(String question, Object... binds) {
    try {
      return Jdbc.texts(connection(), question, binds);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not look a name up", e);
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = database.dataSource(SETTINGS).getConnection();
    }
    return connection;
  }

  @Override
  public void close() throws SQLException {
    if (connection != null) {
      connection.close();
    }
  }
}
