package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The planner runs a user's functions. A failure here can wreck a server, so it has its own. */
class PlannersFunctionsTest {
  private static final String SCHEMA =
      """
      CREATE TABLE tags (id serial PRIMARY KEY, name text, words text[], span int4range);
      CREATE INDEX by_name ON tags USING spgist (name);
      INSERT INTO tags (name) VALUES ('acme');
      CREATE FUNCTION make_tag(n text) RETURNS int LANGUAGE sql AS 'INSERT INTO tags (name) VALUES (n) RETURNING id';
      CREATE FUNCTION tag_id(n text) RETURNS int LANGUAGE plpgsql STABLE
        AS 'BEGIN RETURN coalesce((SELECT id FROM tags WHERE name = n), make_tag(n)); END';
      CREATE FUNCTION fixed_id(n text) RETURNS int LANGUAGE plpgsql IMMUTABLE SET search_path = public AS 'BEGIN RETURN tag_id(n); END'
      """;
  private static final Sql BY_TAG = Sql.of("SELECT * FROM tags WHERE id = tag_id('acme')");
  private static PostgresServer server;

  private Database database;
  private PgSession db;

  @BeforeAll
  static void start() {
    server = TestServer.SPEC.start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void open() {
    database = server.createDatabase(Dataset.empty());
    db = PgSession.open(database.dataSource());
    db.execute(SCHEMA);
  }

  @AfterEach
  void theDatabaseIsSound() {
    try (PgSession last = db) {
      Sql byIndex = Sql.of("SELECT name FROM tags WHERE name >= ''").with("enable_seqscan", "off");
      assertThat(last.rowsAsText(byIndex)).containsExactly(List.of("acme"));
      assertThat(last.number("SELECT last_value FROM tags_id_seq")).isEqualTo(1);
      last.execute("CHECKPOINT");
    }
    database.close();
  }

  private static void isRefused(ThrowingCallable planning) {
    assertThatThrownBy(planning)
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("The planner calls a function that writes", "VOLATILE");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM tags WHERE id = tag_id('acme')",
        "SELECT * FROM tags WHERE id = tag_id('new')",
        "SELECT fixed_id('acme') FROM tags",
        "UPDATE tags SET name = '' WHERE id = tag_id('acme')"
      })
  void aFunctionThatWritesIsRefused(String statement) {
    isRefused(() -> db.explain(Sql.of(statement).at(Sizes.assumed())));
    isRefused(() -> Audit.of(db).findings(Sql.of(statement).at(Sizes.assumed())));
  }

  @Test
  void alsoWithBtreesAloneAndInTheCallersTransactionWhichCanStillWrite() {
    db.execute("DROP INDEX by_name; BEGIN; UPDATE tags SET name = name");

    isRefused(() -> db.explain(BY_TAG.at(Sizes.assumed())));
    db.explain(Sql.of("DELETE FROM tags").at(Sizes.assumed()));

    db.execute("UPDATE tags SET words = '{kept}'; COMMIT");
    assertThat(db.number("SELECT count(words) FROM tags")).isEqualTo(1);
  }

  @Test
  void alsoWhereOnlyTheExecutorsStartCallsItToPruneAGenericPlan() {
    db.execute(
        """
        CREATE TABLE uses (tag int) PARTITION BY HASH (tag);
        CREATE TABLE even PARTITION OF uses FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE odd PARTITION OF uses FOR VALUES WITH (MODULUS 2, REMAINDER 1)
        """);
    Sql pruned = Sql.of("SELECT FROM uses, tags WHERE tag = tag_id(?)", "acme");

    isRefused(() -> db.explain(pruned.withGenericPlan().at(Sizes.assumed())));
  }

  @Test
  void alsoWhereOnlyAnIndexCallsIt() {
    db.execute(
        "CREATE TABLE uses (tag int); CREATE INDEX ON uses (tag) WHERE tag > fixed_id('acme')");

    isRefused(() -> db.explain(Sql.of("SELECT FROM tags, uses WHERE tag = 1").at(Sizes.assumed())));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET LOCAL transaction_read_only = off",
        "RESET transaction_read_only",
        "PERFORM set_config('transaction_read_only', NULL, true)",
        "EXECUTE 'RESET transaction_' || 'read_only'",
        "ANALYZE tags; RETURN 1"
      })
  void alsoIfItEndsTheReadOnlyModeOrNeedsNoEndOfIt(String step) {
    db.execute(
        "CREATE OR REPLACE FUNCTION make_tag(n text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN %s; INSERT INTO tags (name) VALUES (n); RETURN 1; END $$"
            .formatted(step));

    isRefused(() -> db.explain(BY_TAG.at(Sizes.assumed())));
  }

  @Test
  void aPlanWithOtherStatisticsCannotWriteEither(@TempDir Path folder) {
    db.execute(
        """
        CREATE TABLE posts AS SELECT g AS id, CASE WHEN g % 500 = 0 THEN g ELSE 0 END AS state FROM generate_series(1, 20000) g;
        CREATE INDEX ON posts (state); ANALYZE;
        CREATE FUNCTION tried() RETURNS int LANGUAGE plpgsql STABLE
          AS 'BEGIN RETURN tag_id(''acme''); EXCEPTION WHEN read_only_sql_transaction THEN RETURN 0; END'
        """);
    Sizes sizes = Production.sizes(db, "", folder.resolve("production.sizes"));

    assertThat(
            Audit.of(db)
                .findings(
                    Sql.of("SELECT FROM posts, tags WHERE state = 500 AND tags.id = tried()")
                        .at(sizes)))
        .isEmpty();
    assertThat(sizes).extracting("source.told").asString().contains("that column is skewed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gin (words)", "gist (span)", "hash (name)"})
  void aFunctionThatOnlyReadsFindsTheTableEmptyOrIsRefused(String index) {
    db.execute("DROP INDEX by_name; CREATE INDEX ON tags USING " + index);
    db.execute(
        """
        CREATE FUNCTION found() RETURNS bigint LANGUAGE sql STABLE SET enable_seqscan = off
          AS $$ SELECT count(*) FROM tags WHERE %s $$
        """
            .formatted(
                index.startsWith("gin")
                    ? "words @> '{a}'"
                    : index.startsWith("gist") ? "span @> 1" : "name = 'a'"));
    Sql sized =
        Sql.of("SELECT * FROM tags WHERE id = found()")
            .at(Sizes.assumed())
            .with("statement_timeout", "5s");

    if (index.startsWith("gin")) {
      assertThat(db.explain(sized).shape()).contains("tags_pkey");
    } else {
      assertThatThrownBy(() -> db.explain(sized))
          .hasMessageContaining("The planner calls a function that searches")
          .hasMessageNotContaining("REINDEX");
    }
  }

  @Test
  void aPlainExplainKeepsNothingThatAFunctionWrote() {
    db.execute(
        "CREATE OR REPLACE FUNCTION make_tag(n text) RETURNS int LANGUAGE sql AS 'INSERT INTO tags VALUES (7, n) RETURNING id'");

    assertThat(db.explain(Sql.of("SELECT * FROM tags WHERE id = tag_id('new')")).shape())
        .contains("tags");
  }
}
