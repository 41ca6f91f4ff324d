package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.server.Database;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.TestServer;
import io.github.planfacts.support.TimedOnce;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssumedSizesTest extends OnSmallShop {
  private final Sizes assumed = Sizes.assumed();

  private List<Finding> findings(String statement, Object... binds) {
    return Audit.of(db).findings(Sql.of(statement, binds).at(assumed));
  }

  @Test
  void tenRowsPlanLikeAMillionAndEveryMessageSaysThatIsAssumed() {
    assertThat(db.explain(LOOKUP).shape()).isEqualTo("Seq Scan on orders");
    assertThat(db.explain(LOOKUP.at(assumed))).looksUpByIndex("orders");

    Fails.saying(
        () ->
            assertThat(db.explain(Sql.of("SELECT * FROM orders WHERE note = 'x'").at(assumed)))
                .looksUpByIndex("orders"),
        "[at assumed sizes] Expected an indexed lookup",
        "Assumed to be large, at 1,000,000 rows: orders.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TABLE orders                                   | 1000000
          TABLE countries                                | 10
          SELECT FROM orders WHERE id < 1001             | 1000
          SELECT FROM orders WHERE customer = 1          | 8
          SELECT FROM orders WHERE country = 1           | 80000
          SELECT FROM orders WHERE stage = 'paid'        | 400000
          SELECT FROM orders WHERE note IS NULL          | 200000
          """)
  void statisticsFollowFromKeysTypesAndRows(String statement, double rows) {
    assertThat(rows(statement, assumed)).isCloseTo(rows, Percentage.withPercentage(1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          text[]   | @> '{red}'
          bigint[] | && '{7,8}'
          uuid[]   | @> '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'
          jsonb    | @> '{"colour": "red"}'
          tsvector | @@ to_tsquery('simple', 'red')
          """)
  void aSearchInsideAValueIsAFindingUntilItHasItsIndex(String type, String search) {
    db.execute("CREATE TABLE documents (id int PRIMARY KEY, content " + type + ")");
    String statement = "SELECT * FROM documents WHERE content " + search;

    List<Finding> found = findings(statement);
    assertThat(found).extracting(Finding::cause).containsExactly("missing-index");
    db.execute(found.get(0).fix().orElseThrow());
    assertThat(findings(statement)).isEmpty();
  }

  @Test
  void aCommaInsideAChoiceMakesNoFurtherOne() {
    db.execute(
        "CREATE TABLE parcels (size varchar(20) NOT NULL CHECK (size IN ('small, flat', 'large')))");

    assertThat(rows("SELECT FROM parcels WHERE size = 'large'", assumed)).isEqualTo(500_000);
  }

  @Test
  void aTableIsSmallIfDeclaredSoOrFilledOnlyByMigrations() {
    db.execute(
        "CREATE TABLE plans (id int, name text); CREATE TABLE gifts (LIKE plans); INSERT INTO plans VALUES (1, 'free'), (2, 'plus'), (3, 'all');"
            + "CREATE TABLE users AS SELECT 'admin' AS login; CREATE TABLE user_roles AS SELECT 1 AS user_id");
    db.execute("CREATE TABLE flyway_schema_history AS SELECT 1 AS version");
    db.execute("INSERT INTO gifts VALUES (1, 'of a fixture')");

    assertThat(rows("TABLE plans", assumed)).isEqualTo(10);
    assertThat(
            Stream.of("gifts", "users", "user_roles").map(table -> rows("TABLE " + table, assumed)))
        .containsOnly(1e6);
    assertThat(rows("TABLE gifts", assumed.small("gifts"))).isEqualTo(10);
    assertThat(rows("TABLE countries", assumed.large("countries"))).isEqualTo(1_000_000);
    assertThatThrownBy(() -> rows("TABLE gifts", assumed.small("gift")))
        .hasMessageContaining("Did you mean gifts?");
  }

  @Test
  void guardsWork() {
    Guard.of(db, LOOKUP.at(assumed), plan -> plan.looksUpByIndex("orders"))
        .holds()
        .failsWithout("by_customer")
        .survivesGrowth(100);

    Fails.saying(
        () ->
            Guard.of(
                    db,
                    Sql.of("SELECT * FROM countries WHERE id = 1").at(assumed),
                    plan -> plan.usesSeqScanOn("countries"))
                .survivesGrowth(10_000),
        "estimated to break at");
  }

  @Test
  void aTinyTableFillsItsPageFirstAndOnlyATableGrows() {
    db.execute("CREATE TABLE kinds (id int PRIMARY KEY)");
    Sql lookup = Sql.of("SELECT * FROM kinds WHERE id = 2").at(assumed);

    assertThat(db.explain(lookup.afterGrowth("kinds", 15))).usesSeqScanOn("kinds");
    assertThat(db.explain(lookup.afterGrowth("kinds", 1_000))).looksUpByIndex("kinds");
    assertThatThrownBy(() -> db.explain(lookup.afterGrowth("kinds_pkey", 2)))
        .hasMessageContaining("kinds_pkey is no table with rows");
  }

  @Test
  void nothingIsExecutedAtASize() {
    Sql sql = LOOKUP.at(assumed);

    for (Runnable execution :
        List.<Runnable>of(
            () -> db.rows(sql),
            () -> db.explainAnalyze(sql),
            () -> TimedOnce.of(db, sql, db.explain(sql)),
            () -> db.instructions(sql))) {
      assertThatThrownBy(execution::run)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("at assumed sizes cannot be executed");
    }
    assertThatThrownBy(() -> db.explain(sql.afterAnalyze("orders")))
        .hasMessageContaining("ANALYZE is refused at a size");
  }

  @Test
  void aFixIsProvedByEstimates() {
    String lookup = "SELECT * FROM orders WHERE lower(note) = ?";
    Finding finding = findings(lookup, "x").get(0);

    assertThat(finding.toString())
        .contains(
            "is estimated to read 1,000,000 rows",
            "expression-on-column",
            "Its estimated cost is",
            "with it, at assumed sizes.");
    db.execute(finding.fix().orElseThrow());
    assertThat(findings(lookup, "x")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * FROM events WHERE shop = 1 ORDER BY at LIMIT 20 OFFSET 30000                         | deep-offset
          SELECT * FROM events WHERE shop > 5 OR (shop = 5 AND at > '2020-01-01') ORDER BY shop, at LIMIT 20 | or-condition
          SELECT * FROM events WHERE at < clock_timestamp()                                             | volatile-function
          DELETE FROM orders WHERE id = 1                                                               | unindexed-foreign-key
          SELECT * FROM events WHERE shop = 1 ORDER BY at LIMIT 20 OFFSET 40                            |
          DELETE FROM countries WHERE id = 1                                                            | unindexed-foreign-key
          UPDATE orders SET id = 0 WHERE id = 1                                                         | unindexed-foreign-key
          SELECT * FROM people WHERE email = 'x'                                                        | missing-index
          UPDATE orders SET customer = 0 WHERE id = 1                                                   |
          SELECT * FROM people WHERE born BETWEEN now() - interval '2 days' AND now() - interval '1 day' |
          SELECT * FROM events WHERE at < now()                                                         |
          SELECT * FROM orders WHERE note IS NULL                                                       |
          SELECT * FROM orders WHERE stage = 'paid'                                                     |
          SELECT * FROM orders JOIN countries c ON c.id = country WHERE customer = 5 AND name = 'x'     |
          SELECT count(*) FROM visits WHERE day = '2024-01-01'                                          |
          SELECT count(*) FROM visits WHERE day >= '2024-01-02' AND day < '2024-02-01'                  |
          """)
  void findingsSeePastWhatThePlannerIsBlindTo(String statement, String cause) {
    db.execute(
        """
        CREATE TABLE events (shop int NOT NULL, at timestamptz NOT NULL, order_id bigint REFERENCES orders ON UPDATE CASCADE, PRIMARY KEY (shop, at));
        CREATE INDEX ON events (at);
        CREATE TABLE people AS SELECT 'same@example.test' AS email, now() AS born FROM generate_series(1, 10);
        CREATE INDEX ON people USING brin (born);
        CREATE TABLE visits (day date NOT NULL) PARTITION BY RANGE (day);
        CREATE TABLE new_year PARTITION OF visits FOR VALUES FROM ('2024-01-01') TO ('2024-01-02');
        CREATE TABLE january PARTITION OF visits FOR VALUES FROM ('2024-01-02') TO ('2024-02-01')
        """);

    assertThat(findings(statement))
        .extracting(Finding::cause)
        .containsExactlyElementsOf(Stream.ofNullable(cause).toList());
  }

  @Test
  void aTriggerThatRunsStatementsIsNoPass() {
    db.execute(
        """
        CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = now(); RETURN NEW; END';
        CREATE FUNCTION recount() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM count(*) FROM orders; RETURN NULL; END';
        CREATE TRIGGER a BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION stamp();
        CREATE TRIGGER b AFTER DELETE ON orders EXECUTE FUNCTION recount()
        """);

    assertThat(Audit.of(db), Sql.of("UPDATE orders SET customer = 1 WHERE id = 1").at(assumed))
        .hasNoFindings();
    assertThatThrownBy(
            () ->
                assertThat(Audit.of(db), Sql.of("DELETE FROM orders WHERE id = 1").at(assumed))
                    .hasNoFindings())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("the function recount");
    try (PgSession app = ordinary()) {
      assertThatThrownBy(
              () ->
                  assertThat(Audit.of(app), Sql.of("DELETE FROM orders WHERE id = 1").at(assumed))
                      .hasNoFindings())
          .hasMessageContaining("the function recount");
    }
  }

  @Test
  void everyKindOfTableAndIndexIsSized() {
    db.execute(
        """
        CREATE SCHEMA "Odd's";
        CREATE TABLE "Odd's"."a.b" ("sample" int, "x y" text[], p point, r int4range, d jsonb, v tsvector);
        CREATE INDEX ON "Odd's"."a.b" USING brin (sample); CREATE INDEX by_tags ON "Odd's"."a.b" USING gin ("x y");
        CREATE INDEX ON "Odd's"."a.b" USING spgist (p); CREATE INDEX ON "Odd's"."a.b" USING gist (r); CREATE INDEX ON "Odd's"."a.b" USING hash (d);
        CREATE MATERIALIZED VIEW copies AS TABLE orders WITH NO DATA;
        CREATE TABLE special () INHERITS (orders)
        """);

    assertThat(
            db.explain(
                Sql.of("SELECT FROM \"Odd's\".\"a.b\" WHERE \"x y\" @> '{a}' AND sample > ?", 1)
                    .at(assumed)))
        .usesIndex("Odd's.by_tags");
    assertThat(rows("TABLE copies", assumed)).isEqualTo(1_000_000);
    assertThat(rows("TABLE orders", assumed)).isEqualTo(2_000_000);
  }

  @Test
  void aRoleThatIsNoSuperuserGetsTheSamePlanFromACopyOfTheSchema() {
    db.execute(
        "CREATE VIEW paid AS SELECT * FROM orders WHERE stage = 'paid'; CREATE INDEX ON orders (lower(note))");
    Sql join =
        Sql.of("SELECT * FROM paid JOIN countries c ON c.id = country WHERE lower(note) = ?", "x")
            .at(assumed);
    try (PgSession app = ordinary()) {
      assertThat(app.explain(join).shape()).isEqualTo(db.explain(join).shape());
      Guard.of(app, LOOKUP.at(assumed), plan -> plan.looksUpByIndex("orders"))
          .holds()
          .failsWithout("by_customer");

      assertThat(app.explain(LOOKUP.at(assumed).withoutIndex("by_customer")))
          .usesSeqScanOn("orders");
      db.execute("DROP INDEX by_customer");
      assertThat(Audit.of(app).findings(LOOKUP.at(assumed)))
          .singleElement()
          .asString()
          .contains(
              "CREATE INDEX ON public.orders (customer);",
              "on a copy of the schema",
              "the role is no superuser");
    }
  }

  @Test
  void theLocaleOfOurDatabasesDecidesWhetherAnIndexServesAPrefix() {
    Sql prefix = Sql.of("SELECT * FROM orders WHERE note LIKE 'Davis%'").at(assumed);
    db.execute("CREATE INDEX ON orders (note)");
    assertThat(Audit.of(db).findings(prefix))
        .extracting(Finding::cause)
        .containsExactly("pattern-match");

    System.setProperty("planfacts.locale", "C");
    try (Database inC = TestServer.get().createDatabase(TEST);
        PgSession other = PgSession.open(inC.dataSource())) {
      other.execute("CREATE INDEX ON orders (note)");
      assertThat(Audit.of(other).findings(prefix)).isEmpty();
    } finally {
      System.clearProperty("planfacts.locale");
    }
  }

  @Test
  void aPolicyOnTheCopyReadsTheSessionsOwnSetting() {
    db.execute(
        "ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON orders USING (id <= current_setting('app.last')::int)");
    try (PgSession app = ordinary()) {
      app.execute("SET app.last = 5000");

      assertThat(
              app.explain(Sql.of("TABLE orders").at(assumed))
                  .root()
                  .number("Plan Rows")
                  .orElseThrow())
          .isBetween(4_900.0, 5_100.0);
    }
  }

  @Test
  void aGuardThatFailsOnAGuessNamesIt() {
    db.execute("ALTER TABLE orders ADD sent date; CREATE INDEX by_sent ON orders (sent)");

    Fails.saying(
        () ->
            assertThat(db.explain(Sql.of("SELECT * FROM orders WHERE sent IS NULL").at(assumed)))
                .looksUpByIndex("orders"),
        "Assumed to pass many rows, which an export would tell for sure: the conditions on sent.",
        "by_sent could serve sent IS NULL, but the planner expects too many rows to pass");
  }
}
