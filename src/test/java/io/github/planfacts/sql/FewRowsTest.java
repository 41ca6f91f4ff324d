package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.support.Fails;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On ten rows nothing is wasted, so they alone cannot clear a statement. */
class FewRowsTest extends OnSmallShop {
  private static final Sql BY_NOTE = Sql.of("SELECT * FROM orders WHERE note = ?", "x");

  private Capture capture(Sql... statements) {
    CapturingDataSource source = CapturingDataSource.wrap(database.dataSource());
    return source.capture(
        () -> {
          try (PgSession app = PgSession.open(source)) {
            for (Sql statement : statements) {
              app.session().execute(statement);
            }
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT",
        "TRUNCATE orders",
        "INSERT INTO orders (id) SELECT generate_series(11, 3000)",
        "CREATE TABLE ledger AS SELECT generate_series(1, 100001) AS id; ANALYZE ledger"
      })
  void anUnindexedSearchFailsAndItsIndexedTwinPasses(String change) {
    db.execute(change);

    assertThat(Audit.of(db).findings(BY_NOTE)).isEmpty();
    Fails.saying(
        () -> assertThat(Audit.of(db), BY_NOTE).hasNoFindings(),
        "missing-index on public.orders",
        "assumed sizes");
    Fails.saying(
        () -> assertThat(capture(BY_NOTE)).hasNoFindings(), "missing-index on public.orders");

    db.execute("CREATE INDEX ON orders (note)");
    assertThat(Audit.of(db), BY_NOTE).hasNoFindings();
    assertThat(capture(BY_NOTE, LOOKUP)).hasNoFindings();
  }

  @Test
  void aShortPatternIsJudgedLikeALongOne() {
    String search = "SELECT * FROM orders WHERE note LIKE ";
    for (Sql sql : List.of(Sql.of(search + "?", "%Dav%"), Sql.of(search + "'%Dav%'"))) {
      Fails.saying(() -> assertThat(Audit.of(db), sql).hasNoFindings(), "pattern-match");
    }
  }

  /** The tables are large, but these values lead to few of their rows. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT c.* FROM parents p JOIN children c ON c.note = p.name WHERE p.id = -1",
        "SELECT EXISTS (SELECT FROM children WHERE note = 'n1')",
        "SELECT c.* FROM parents p JOIN children c ON c.note = p.name WHERE p.id = 1 AND c.parent > 0 LIMIT 1",
        "DELETE FROM parents WHERE id = -1"
      })
  void aSearchThatTheValuesCutShortIsJudgedToo(String statement) {
    db.execute(
        """
        CREATE TABLE parents (id int PRIMARY KEY, name text);
        CREATE TABLE children (parent int REFERENCES parents ON DELETE CASCADE, note text);
        INSERT INTO parents SELECT g, 'n' || g FROM generate_series(1, 20000) g;
        INSERT INTO children SELECT id, name FROM parents ORDER BY id; ANALYZE
        """);
    Sql sql = Sql.of(statement);

    Fails.saying(() -> assertThat(Audit.of(db), sql).hasNoFindings(), "on public.children");
    Fails.saying(() -> assertThat(capture(sql)).hasNoFindings(), "on public.children");

    db.execute("CREATE INDEX ON children (note); CREATE INDEX ON children (parent)");
    assertThat(Audit.of(db), sql).hasNoFindings();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM people WHERE post_code = 'p1' LIMIT 10",
        "SELECT EXISTS (SELECT FROM people WHERE lower(post_code) = 'p1')",
        "SELECT * FROM people WHERE email LIKE '%@example.org' LIMIT 10",
        "SELECT * FROM people_0 p LEFT JOIN people_0 boss ON boss.id = p.id + 1 WHERE p.post_code = 'p1' LIMIT 10"
      })
  void aSearchThatManyRealRowsMatchEndsSoonByRight(String statement) {
    db.execute(
        """
        CREATE TABLE people (id int PRIMARY KEY, post_code text, email text) PARTITION BY HASH (id);
        CREATE TABLE people_0 PARTITION OF people FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE people_1 PARTITION OF people FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO people SELECT g, 'p' || g % 2, g || '@example.org' FROM generate_series(1, 20000) g; ANALYZE people
        """);
    Sql sql = Sql.of(statement);

    assertThat(Audit.of(db), sql).hasNoFindings();
    assertThat(capture(sql)).hasNoFindings();
  }

  @Test
  void aStatementThatItsValuesReduceToNothingIsNotPassed() {
    Sql byNull = Sql.of("SELECT * FROM orders WHERE note = ?::text", (Object) null);
    Sql never = Sql.of("UPDATE orders SET customer = 1 WHERE ? > 0 AND note = 'x'", 0);

    for (Sql sql : List.of(byNull, byNull.at(Sizes.assumed()), never)) {
      assertThatThrownBy(() -> assertThat(Audit.of(db), sql).hasNoFindings())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("no row can match");
    }
  }

  @Test
  void aDeferredTriggerThatCannotBeFiredIsNotPassed() {
    db.execute(
        """
        CREATE TABLE notes AS SELECT 'n' || g AS note FROM generate_series(1, 20000) g; ANALYZE notes;
        CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM FROM notes WHERE note = NEW.note; RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER late AFTER UPDATE ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION look()
        """);
    db.execute("BEGIN");
    Sql update = Sql.of("UPDATE orders SET note = 'x' WHERE id = 1");

    assertThatThrownBy(() -> assertThat(Audit.of(db), update).hasNoFindings())
        .hasMessageContaining("deferred trigger");
  }

  @Test
  void theAuditLeavesASequenceAndTheSessionsValueOfIt() {
    db.execute("CREATE TABLE tickets (id serial PRIMARY KEY)");
    db.execute("INSERT INTO tickets SELECT FROM generate_series(1, 5)");

    Audit.of(db).findings(Sql.of("SELECT setval(pg_get_serial_sequence('tickets', 'id'), 1)"));
    Audit.of(db).findings(Sql.of("INSERT INTO tickets DEFAULT VALUES"));

    assertThat(db.rowsAsText(Sql.of("SELECT currval('tickets_id_seq'), nextval('tickets_id_seq')")))
        .containsExactly(List.of("5", "6"));
  }

  @Test
  void theAuditUsesUpNoValueOfASequence() {
    db.execute(
        """
        CREATE SEQUENCE numbers CACHE 5;
        CREATE TABLE log (id int GENERATED ALWAYS AS IDENTITY);
        CREATE TABLE tickets (id serial, number bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log DEFAULT VALUES; RETURN NULL; END';
        CREATE TRIGGER noted AFTER INSERT ON tickets EXECUTE FUNCTION note()
        """);
    Sql insert = Sql.of("INSERT INTO tickets (number) VALUES (nextval('numbers'))");

    assertThat(Audit.of(db), insert).hasNoFindings();
    assertThat(capture(insert)).hasNoFindings();

    assertThat(
            db.rowsAsText(
                Sql.of(
                    "SELECT nextval('numbers'), nextval('tickets_id_seq'), nextval('log_id_seq')")))
        .containsExactly(List.of("6", "2", "2"));
  }

  @Test
  void aForeignTableIsNoPass() {
    db.execute(
        "CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw; CREATE FOREIGN TABLE far (id int) SERVER files OPTIONS (filename 'PG_VERSION')");
    Sql search = Sql.of("SELECT * FROM far WHERE id = 1");

    for (Sql sql : List.of(search, search.at(Sizes.assumed()))) {
      assertThatThrownBy(() -> assertThat(Audit.of(db), sql).hasNoFindings())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("the foreign table far");
    }
  }

  @Test
  void aLookupTableStaysSmall() {
    Sql byName = Sql.of("SELECT * FROM countries WHERE name = 'x'");

    assertThat(Audit.of(db), byName).hasNoFindings();
    assertThat(capture(byName)).hasNoFindings();
  }

  @Test
  void aRoleThatIsNoSuperuserIsJudgedAlike() {
    try (PgSession app = ordinary()) {
      Fails.saying(() -> assertThat(Audit.of(app), BY_NOTE).hasNoFindings(), "missing-index");
      assertThat(Audit.of(app), LOOKUP).hasNoFindings();
    }
  }

  @Test
  void anEmptyChildWithoutAnIndexFailsADeleteFromALargeParent() {
    db.execute(
        "INSERT INTO orders (id) SELECT generate_series(11, 20000); ANALYZE orders; CREATE TABLE lines (order_id bigint REFERENCES orders)");

    Fails.saying(
        () -> assertThat(Audit.of(db), Sql.of("DELETE FROM orders WHERE id = 1")).hasNoFindings(),
        "unindexed-foreign-key on public.lines");
  }

  @Test
  void whatCannotBeGivenASizeIsRefused() {
    db.execute(
        """
        CREATE FUNCTION find(n text) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT max(id) FROM orders WHERE note = n); END';
        CREATE PROCEDURE mark() LANGUAGE sql AS $$ UPDATE orders SET customer = 0 WHERE note = 'x' $$;
        CREATE TEMPORARY TABLE mine AS TABLE orders
        """);
    Sql temporary = Sql.of("SELECT * FROM mine WHERE note = 'x'");
    Sql call = Sql.of("SELECT find('x')");

    for (Sql sql : new Sql[] {call, temporary}) {
      assertThatThrownBy(() -> assertThat(Audit.of(db), sql).hasNoFindings())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("Cannot tell");
    }
    for (Capture capture :
        new Capture[] {
          capture(call),
          capture(Sql.of("CALL mark()")),
          capture(Sql.of("CREATE TEMPORARY TABLE mine AS TABLE orders"), temporary)
        }) {
      assertThatThrownBy(() -> assertThat(capture).hasNoFindings())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("too few rows");
    }
  }
}
