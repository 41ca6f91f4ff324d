package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.audit.judging.AuditResult;
import io.github.planfacts.audit.judging.Request;
import io.github.planfacts.audit.judging.StatementAudit;
import io.github.planfacts.support.TestServer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way by which a statement runs a user's code that its plan does not show. */
class HiddenCodeTest extends OnSmallShop {
  private static final String CODE =
      """
      CREATE TABLE t (id int PRIMARY KEY, v int, w int);
      CREATE TABLE log (id serial, entry text);
      CREATE TABLE parts (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
      CREATE TABLE low PARTITION OF parts DEFAULT;
      CREATE VIEW seen AS TABLE t;
      CREATE FUNCTION scan(n int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN (SELECT count(*) FROM public.orders WHERE note = n::text); END';
      CREATE FUNCTION fixed(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN public.scan(n); END';
      CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM scan(1); RETURN NEW; END'
      """;
  private static final Sql INSERT = Sql.of("INSERT INTO t (id, v) VALUES (?, 1)", 424_242);

  @BeforeEach
  void addCode() {
    db.execute(CODE);
  }

  private static AuditResult audit(PgSession session, Sql sql) {
    return StatementAudit.of(
        session.session(), sql, new Request(StatementAudit.LIMIT, false, false));
  }

  private AuditResult atSize(Sql sql) {
    return audit(db, sql.at(Sizes.assumed()));
  }

  private void triggerDoes(String body) {
    db.execute(
        """
        CREATE FUNCTION own() RETURNS trigger LANGUAGE plpgsql AS $b$ BEGIN %s; RETURN NEW; END $b$;
        CREATE TRIGGER own BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION own()
        """
            .formatted(body));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          PERFORM FROM orders WHERE note = ''                                |
          PERFORM scan(1)                                                    |
          NEW.w := public.SCAN (1)                                           |
          EXECUTE format('TABLE %I', 'orders')                               |
          UPDATE ONLY orders AS o SET note = '' WHERE stage = 'paid'         |
          DELETE/**/FROM"orders"WHERE note = ''                              |
          PERFORM FROM unnest('{1}'::int[]) AS n, orders WHERE note = ''     |
          PERFORM query_to_xml('TABLE orders', true, true, '')               |
          INSERT INTO log (entry) SELECT max(note) FROM orders               |
          INSERT INTO orders VALUES (1) ON CONFLICT (id) DO UPDATE SET note = '' |
          INSERT INTO log (entry) VALUES ('')  | CREATE TRIGGER a AFTER INSERT ON log EXECUTE FUNCTION fire()
          INSERT INTO log (entry) VALUES ('')  | CREATE RULE a AS ON INSERT TO log DO ALSO DELETE FROM orders WHERE note = ''
          INSERT INTO log (entry) VALUES ('')  | ALTER TABLE log ADD n int DEFAULT scan(1)
          """)
  void aTriggerThatMayReadATableIsABlindSpotAtASizeAndOnFewRows(String body, String more) {
    triggerDoes(body);
    if (more != null) {
      db.execute(more);
    }

    assertThat(atSize(INSERT).blindSpots()).singleElement().asString().doesNotContain("424242");
    assertThat(audit(db, INSERT).blindSpots()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          NEW.w := extract(epoch FROM now()) /* FROM orders */
          IF NEW.v IS DISTINCT FROM OLD.v THEN RAISE NOTICE 'EXECUTE a DELETE FROM orders'; END IF
          INSERT INTO log (entry) VALUES (substring(NEW::text FROM 2))
          INSERT INTO public.log (entry) SELECT key FROM jsonb_each(to_jsonb(NEW)) ON CONFLICT DO NOTHING
          PERFORM pg_notify('orders', TG_OP)
          """)
  void oneThatOnlySetsAColumnOrAddsToALogIsNone(String body) {
    triggerDoes(body);

    assertThat(atSize(INSERT).blindSpots()).isEmpty();
    assertThat(audit(db, INSERT).blindSpots()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | INSERT INTO parts VALUES (1)              | CREATE TRIGGER a AFTER INSERT ON low FOR EACH ROW EXECUTE FUNCTION fire()
          true  | UPDATE parts SET id = 2 WHERE id = 1      | CREATE TRIGGER a AFTER INSERT ON low FOR EACH ROW EXECUTE FUNCTION fire()
          false | UPDATE parts SET v = 2 WHERE id = 1       | CREATE TRIGGER a AFTER INSERT ON low FOR EACH ROW EXECUTE FUNCTION fire()
          true  | INSERT INTO t VALUES (1)                  | CREATE TRIGGER a AFTER INSERT ON t EXECUTE FUNCTION fire()
          false | INSERT INTO t VALUES (1)                  | CREATE TRIGGER a AFTER INSERT ON t EXECUTE FUNCTION fire(); ALTER TABLE t DISABLE TRIGGER a
          true  | INSERT INTO seen VALUES (1)               | CREATE TRIGGER a INSTEAD OF INSERT ON seen FOR EACH ROW EXECUTE FUNCTION fire()
          true  | UPDATE t SET (w, v) = (1, 1) WHERE id = 1 | CREATE TRIGGER a AFTER UPDATE OF v ON t EXECUTE FUNCTION fire()
          false | UPDATE t SET w = 1 WHERE id = 1           | CREATE TRIGGER a AFTER UPDATE OF v ON t EXECUTE FUNCTION fire()
          true  | UPDATE t SET w = 1 WHERE id = 1           | CREATE TRIGGER a BEFORE UPDATE ON t FOR EACH ROW WHEN (scan(NEW.v) > 0) EXECUTE FUNCTION suppress_redundant_updates_trigger()
          true  | DELETE FROM orders WHERE id = 1           | ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES orders ON DELETE CASCADE; CREATE TRIGGER a AFTER DELETE ON t EXECUTE FUNCTION fire()
          true  | DELETE FROM orders WHERE id = 1           | ALTER TABLE t ADD UNIQUE (v), ADD FOREIGN KEY (v) REFERENCES orders ON DELETE SET NULL; CREATE TRIGGER a AFTER UPDATE OF v ON t EXECUTE FUNCTION fire()
          true  | UPDATE orders SET id = 0 WHERE id = 1     | ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES orders ON UPDATE CASCADE; CREATE TRIGGER a AFTER UPDATE ON t EXECUTE FUNCTION fire()
          false | DELETE FROM orders WHERE id = 1           | ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES orders; CREATE TRIGGER a AFTER DELETE ON t EXECUTE FUNCTION fire()
          true  | INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET v = 1 | CREATE TRIGGER a AFTER UPDATE ON t EXECUTE FUNCTION fire()
          false | INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING               | CREATE TRIGGER a AFTER UPDATE ON t EXECUTE FUNCTION fire()
          true  | INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET v = scan(t.v) | SELECT
          true  | MERGE INTO t USING (SELECT 1 AS n) s ON id = n WHEN MATCHED THEN DELETE | CREATE TRIGGER a AFTER DELETE ON t EXECUTE FUNCTION fire()
          true  | INSERT INTO t VALUES (1, scan(1)), (2, 2) | SELECT
          true  | INSERT INTO t (id) VALUES (1)             | ALTER TABLE t ALTER v SET DEFAULT scan(1)
          false | INSERT INTO t (id, v) VALUES (1, 1)       | ALTER TABLE t ALTER v SET DEFAULT scan(1)
          true  | INSERT INTO t VALUES (1)                  | ALTER TABLE t ADD CHECK (scan(v) >= 0)
          false | DELETE FROM t WHERE id = 1                | ALTER TABLE t ADD CHECK (scan(v) >= 0)
          true  | INSERT INTO t VALUES (1)                  | ALTER TABLE t ADD g int GENERATED ALWAYS AS (fixed(v)) STORED
          true  | INSERT INTO t VALUES (1)                  | CREATE INDEX ON t (fixed(v))
          true  | INSERT INTO t VALUES (1)                  | CREATE DOMAIN d AS int CHECK (scan(VALUE) >= 0); CREATE DOMAIN e AS d; ALTER TABLE t ADD g e[]
          true  | INSERT INTO t VALUES (1)                  | ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY a ON t FOR INSERT WITH CHECK (scan(v) = 0); SET ROLE pg_write_all_data
          false | INSERT INTO t VALUES (1)                  | ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY a ON t FOR INSERT WITH CHECK (scan(v) = 0)
          true  | SELECT fixed(v) FROM t                    | SELECT
          true  | CREATE TABLE made AS SELECT scan(v) FROM t | SELECT
          false | SELECT * FROM t WHERE id = 1 FOR UPDATE   | SELECT
          true  | SELECT v::d FROM t                        | CREATE DOMAIN d AS int CHECK (scan(VALUE) >= 0)
          true  | SELECT ### v FROM t                       | CREATE OPERATOR ### (FUNCTION = scan, RIGHTARG = int)
          true  | SELECT total() FROM t                     | CREATE FUNCTION total() RETURNS bigint RETURN (SELECT count(*) FROM orders)
          true  | SELECT folded(*) FROM t                   | CREATE AGGREGATE folded(*) (SFUNC = scan, STYPE = int, INITCOND = 0)
          false | SELECT * FROM one(1)                      | CREATE FUNCTION one(int) RETURNS SETOF orders LANGUAGE sql STABLE AS 'SELECT * FROM orders WHERE id = $1'
          true  | SELECT other(v) FROM t                    | CREATE LANGUAGE plother HANDLER plpgsql_call_handler; CREATE FUNCTION other(int) RETURNS int LANGUAGE plother AS 'BEGIN RETURN 1; END'
          true  | SELECT * FROM mine WHERE v = 1            | CREATE TEMPORARY TABLE mine AS TABLE t
          false | TABLE mine                                | CREATE TEMPORARY TABLE mine AS TABLE t
          """)
  void everyRouteToSuchCodeIsFollowedAndNoOther(boolean isBlind, String statement, String setup) {
    assumeTrue(!statement.startsWith("MERGE") || !TestServer.VERSION.startsWith("14"));
    db.execute(setup);

    AuditResult result = atSize(Sql.of(statement));

    assertThat(result.blindSpots()).hasSize(isBlind ? 1 : 0);
    assertThat(result.findings()).isEmpty();
  }

  @Test
  void aDefaultIsSeenThoughTheCopyOfTheSchemaLacksIt() {
    db.execute("ALTER TABLE t ALTER w SET DEFAULT scan(1)");
    try (PgSession app = ordinary()) {
      assertThat(audit(app, INSERT.at(Sizes.assumed())).blindSpots())
          .singleElement()
          .asString()
          .contains("the function scan");
    }
  }

  @Test
  void onEnoughRowsTheTriggerIsJudged() {
    triggerDoes("PERFORM scan(1)");
    db.execute("INSERT INTO orders (id) SELECT generate_series(11, 20000); ANALYZE orders");
    assertThat(audit(db, INSERT).findings()).hasSize(1);

    db.execute("CREATE INDEX ON orders (note)");
    assertThat(audit(db, INSERT).blindSpots()).isEmpty();
  }

  @Test
  void manyForeignKeysAreABlindSpotUnlessTheRestHaveIndexes() {
    IntStream.range(0, 22)
        .forEach(
            n ->
                db.execute(
                    "CREATE TABLE child" + n + " (id bigint PRIMARY KEY REFERENCES orders)"));
    Sql delete = Sql.of("DELETE FROM orders WHERE id = 1");
    assertThat(atSize(delete).blindSpots()).isEmpty();

    db.execute("ALTER TABLE child21 DROP CONSTRAINT child21_pkey");
    assertThat(atSize(delete).blindSpots()).singleElement().asString().contains("child21");
  }
}
