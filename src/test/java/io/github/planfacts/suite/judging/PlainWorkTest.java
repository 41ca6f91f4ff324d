package io.github.planfacts.suite.judging;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What this takes for plain is never judged, so a wrong yes is a false pass. */
class PlainWorkTest {
  private static Database database;
  private static PgSession db;

  @BeforeAll
  static void createTables() {
    database = TestServer.get().createDatabase(Dataset.empty());
    db = PgSession.open(database.dataSource());
    db.execute(
        """
        CREATE TABLE parent (id int PRIMARY KEY, code varchar UNIQUE, note text, open int);
        CREATE UNIQUE INDEX ON parent (open) WHERE open > 5;
        CREATE INDEX ON parent (note);
        CREATE TABLE child (parent int REFERENCES parent, line int, PRIMARY KEY (line, parent));
        CREATE TABLE watched (id int PRIMARY KEY);
        CREATE TRIGGER any_work BEFORE UPDATE ON watched FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
        CREATE FUNCTION "Rank"(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
        CREATE VIEW ranked AS SELECT id, "Rank"(id) FROM parent;
        CREATE TABLE checked (id int PRIMARY KEY CHECK ("Rank"(id) > 0));
        CREATE TABLE defaulted (id int, rank int DEFAULT "Rank"(1));
        CREATE DOMAIN rank AS int CHECK ("Rank"(VALUE) > 0);
        CREATE TABLE typed (id rank);
        CREATE TABLE numbered (id serial, made timestamp DEFAULT now(), CHECK (id > 0));
        CREATE TABLE secured (id int PRIMARY KEY);
        ALTER TABLE secured ENABLE ROW LEVEL SECURITY
        """);
  }

  @AfterAll
  static void dropTables() {
    db.close();
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | SELECT * FROM parent WHERE id = 1 FOR UPDATE
          true  | SELECT count(*) FROM parent p WHERE p.code = 'a' AND note = 'b'
          true  | UPDATE parent SET note = 'a' WHERE id = 1
          true  | DELETE FROM child WHERE parent = 1 AND line = 2
          false | DELETE FROM child WHERE line = 2
          false | DELETE FROM parent WHERE id = 1
          false | UPDATE parent SET id = 2 WHERE id = 1
          false | UPDATE watched SET id = 2 WHERE id = 1
          false | SELECT * FROM secured WHERE id = 1
          false | SELECT "Rank"(id) FROM parent WHERE id = 1
          false | SELECT * FROM ranked WHERE id = 1
          false | UPDATE checked SET id = 2 WHERE id = 1
          false | SELECT * FROM parent WHERE id = 1.5
          false | SELECT * FROM parent WHERE id::text = '1'
          false | SELECT * FROM parent WHERE id > 1
          false | SELECT * FROM parent WHERE id = open
          false | SELECT * FROM parent WHERE note = 'a'
          false | SELECT * FROM parent WHERE open = 1
          false | SELECT * FROM parent WHERE code = 'a' COLLATE "POSIX"
          false | SELECT * FROM parent WHERE 1 IS NULL OR id = 1
          false | SELECT (SELECT count(*) FROM child WHERE parent = id) FROM parent WHERE id = 1
          false | SELECT * FROM parent JOIN child ON parent = id WHERE id = 1
          """)
  void onlyOneRowByAUniqueKeyIsALookup(boolean expected, String sql) {
    assertThat(PlainWork.isKeyLookup(db.session(), Sql.of(sql), db.explain(Sql.of(sql))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "true, parent",
    "true, numbered",
    "false, watched",
    "false, checked",
    "false, defaulted",
    "false, typed",
    "false, secured"
  })
  void anInsertIsPlainOnlyIfItRunsNoCode(boolean expected, String table) {
    Plan plan = db.explain(Sql.of("INSERT INTO " + table + " VALUES (1)"));

    assertThat(PlainWork.isInsert(db.session(), plan)).isEqualTo(expected);
  }
}
