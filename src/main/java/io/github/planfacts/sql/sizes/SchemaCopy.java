package io.github.planfacts.sql.sizes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.sizes.Collation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * A database's schema and first rows, as far as the planner needs them, read by any role. Two
 * copies are equal if their schemas are.
 */
public final class SchemaCopy implements Dataset {
  /** A role that policies apply to, as they do to the original's. */
  public static final String ROLE = "planfacts_application";

  private static final String DEFINITIONS = "copy-schema.sql";
  private static final int PASSES = 4;
  private static final Pattern OWN_SETTING =
      Pattern.compile("(?i)current_setting\\s*\\(\\s*'+(\\w+\\.[\\w.]+)'");

  /** A missing table or function fails the statement that needs it. These would go unseen. */
  private static final String NOTE_GAP =
      """
      INSERT INTO planfacts_copy.gaps SELECT id, ? FROM unnest(?::text[]) AS name, to_regclass(name) AS own,
        LATERAL (SELECT own UNION SELECT relid FROM pg_partition_tree(own)) AS family(id) WHERE own IS NOT NULL RETURNING 1
      """;

  private static final String HELD =
      "SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND relation = ANY (?::oid[]) ORDER BY 1";

  /** Its history of migrations comes last, after the tables that the last migration filled. */
  private static final String READABLE =
      """
      SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class
      WHERE oid >= 16384 AND relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't'
        AND has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE') AND (relkind = 'p' OR pg_relation_size(oid) > 0)
      ORDER BY relname IN ('flyway_schema_history', 'databasechangelog')
      """;

  private final BaseConnection original;
  private final List<Definition> definitions;

  /** The tables are those whose plans would be wrong without it. */
  private record Definition(String statement, List<String> tables) {}

  /** A table's first rows as JSON, and how many transactions ago the newest was written. */
  private record Rows(String table, String json, long age) {}

  /** The role, if it is not the session's, decides which policies apply. */
  public SchemaCopy(BaseConnection original, Optional<String> role) throws SQLException {
    this.original = original;
    String query =
        Uncheck.get(
            () ->
                IOUtils.toString(
                    Objects.requireNonNull(SchemaCopy.class.getResource(DEFINITIONS)), UTF_8));
    String collation = Collation.of(original).sortsByBytes() ? "" : " COLLATE \"und-x-icu\"";
    this.definitions =
        Subtransaction.run(
            original,
            () -> {
              Jdbc.execute(original, "SET LOCAL search_path = pg_catalog; SET LOCAL jit = off");
              if (role.isPresent()) {
                Jdbc.text(original, "SELECT set_config('role', ?, true)", role.get());
              }
              return Records.list(original, Definition.class, query, collation);
            });
  }

  /** The application's own settings that the schema or a statement reads, such as a tenant's id. */
  public String[] settingsReadWith(String statement) {
    return Stream.concat(definitions.stream().map(Definition::statement), Stream.of(statement))
        .flatMap(text -> OWN_SETTING.matcher(text).results())
        .map(name -> name.group(1))
        .distinct()
        .toArray(String[]::new);
  }

  /** A definition may need one that comes later, so those that fail are tried again. */
  @Override
  public void seed(DataSource database) throws SQLException {
    try (Connection copy = database.getConnection()) {
      Jdbc.execute(
          copy,
          "SET check_function_bodies = off; SET synchronous_commit = off; SET session_replication_role = replica");
      Jdbc.execute(
          copy,
          "DO $$ BEGIN CREATE ROLE %s IN ROLE pg_read_all_data, pg_write_all_data; EXCEPTION WHEN duplicate_object THEN END $$"
              .formatted(ROLE));
      List<Definition> open = new ArrayList<>(definitions);
      for (int pass = 0; pass < PASSES; pass++) {
        for (Iterator<Definition> next = open.iterator(); next.hasNext(); ) {
          if (succeeds(copy, next.next().statement())) {
            next.remove();
          }
        }
      }
      copyRows(copy);
      Jdbc.execute(
          copy,
          "CREATE SCHEMA planfacts_copy; CREATE TABLE planfacts_copy.gaps (id oid, definition text)");
      for (Definition gap : open) {
        Jdbc.texts(copy, NOTE_GAP, gap.statement(), gap.tables().toArray(String[]::new));
      }
    }
  }

  /** For each oid of a table in a seeded database, a definition that could not be made. */
  public static Map<String, String> gapsOf(Connection copy) throws SQLException {
    return Records.pairs(copy, "SELECT id, min(definition) FROM planfacts_copy.gaps GROUP BY id");
  }

  /**
   * Fails if the statement that was just planned has such a table. Its locks tell, since a missing
   * policy takes the table out of the plan.
   */
  public static void requireWhole(Connection copy, Map<String, String> gaps) throws SQLException {
    List<String> held =
        gaps.isEmpty()
            ? List.of()
            : Jdbc.texts(copy, HELD, (Object) gaps.keySet().toArray(String[]::new));
    if (!held.isEmpty()) {
      throw new SetupException(
          "The statement has to be planned on a copy of the schema, where its plan could be wrong. The copy lacks this, which needs an extension or a language that it does not have: %s\nConnect as a superuser, to a test database with few rows or with -Dplanfacts.realData=allow."
              .formatted(Text.brief(gaps.getOrDefault(held.get(0), ""), 200)));
    }
  }

  private static boolean succeeds(Connection copy, String statement) throws SQLException {
    try {
      Jdbc.execute(copy, statement);
      return true;
    } catch (SQLException e) {
      if (copy.isClosed()) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Rows only refine what is assumed, so a table whose rows cannot be copied stays empty. A lookup
   * table is told by its age and its count, so the oldest come first, and with one row too many.
   */
  private void copyRows(Connection copy) throws SQLException {
    List<Rows> all = new ArrayList<>();
    for (String table : Subtransaction.run(original, () -> Jdbc.texts(original, READABLE))) {
      Subtransaction.attempt(
              original,
              () -> {
                Jdbc.execute(original, "SET LOCAL lock_timeout = 1");
                return Jdbc.list(
                    original,
                    row -> new Rows(table, row.getString(1), row.getLong(2)),
                    "SELECT coalesce(json_agg(content), '[]'), min(age) FROM (SELECT to_json(own.*), age(own.xmin) FROM %s AS own LIMIT %s) AS first(content, age)"
                        .formatted(table, AssumedRows.MOST_OF_A_LOOKUP + 1));
              })
          .ifPresent(all::addAll);
    }
    all.sort(Comparator.comparing(Rows::age).reversed());
    for (Rows rows : all) {
      succeeds(
          copy,
          "INSERT INTO %s SELECT * FROM json_populate_recordset(NULL::%<s, %s)"
              .formatted(rows.table(), Quoting.literal(rows.json())));
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SchemaCopy copy && definitions.equals(copy.definitions);
  }

  @Override
  public int hashCode() {
    return definitions.hashCode();
  }
}
