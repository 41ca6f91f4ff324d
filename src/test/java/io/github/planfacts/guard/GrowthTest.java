package io.github.planfacts.guard;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnStandIn;
import io.github.planfacts.support.TestServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class GrowthTest extends OnStandIn {
  private static final Sql BY_CUSTOMER =
      Sql.of("SELECT customer FROM totals GROUP BY 1").with("max_parallel_workers_per_gather", "0");
  private static final Sql COUNT = Sql.of("SELECT count(*) FROM totals").named("count");

  private static double rows(PgSession db, Sql sql) {
    return db.explain(sql).root().number("Plan Rows").orElseThrow();
  }

  @Test
  void tablesPartitionsAndIndexesGrowForOneStatement() {
    // With every page all-visible, an index-only scan costs by the size of its index alone.
    Database database = create(standIn(Dumps.LARGE_SHOP.replace("'12000000'", "'13107200'")));
    PgSession db = open(database);
    PgSession other = open(database);
    Sql visits = Sql.of("TABLE visits");
    Sql keys = Sql.of("SELECT id FROM orders ORDER BY id");
    double cost = other.explain(keys).root().number("Total Cost").orElseThrow();

    assertThat(rows(db, visits.afterGrowth("visits", 10))).isEqualTo(1.2e9);
    assertThat(rows(db, BY_CUSTOMER.afterGrowth("totals", 2.5))).isEqualTo(50_000);
    assertThat(db.explain(keys.afterGrowth("orders", 10)).root().number("Total Cost").orElseThrow())
        .isBetween(9.9 * cost, 10.1 * cost);
    assertThatThrownBy(() -> db.explain(Sql.of("SELECT nothing").afterGrowth("visits", 10)))
        .hasMessageContaining("\"nothing\" does not exist");

    for (PgSession session : List.of(db, other)) {
      assertThat(rows(session, visits)).isEqualTo(1.2e8);
      assertThat(session.explain(keys).root().number("Total Cost")).hasValue(cost);
      assertThat(session.pages("visits")).isEqualTo(531_073);
    }
  }

  @Test
  void growthWaitsForNoOtherSession() {
    Database database = create(standIn(Dumps.LARGE_SHOP));
    open(database).execute("BEGIN; INSERT INTO countries VALUES (1)");

    assertThat(rows(open(database), Sql.of("TABLE countries").afterGrowth("countries", 10)))
        .isEqualTo(2_000);
  }

  @Test
  void aRangeIsPlannedWithoutReadingTheHolesOfAGrownTable() {
    Sql range = Sql.of("SELECT * FROM orders WHERE customer < 9").with("statement_timeout", "10s");

    assertThat(rows(largeShop(), range.afterGrowth("orders", 30)))
        .isCloseTo(1.5e10, withinPercentage(1));
  }

  @Test
  void aFunctionThatThePlannerCallsCannotWriteIntoAGrownFile() {
    PgSession db = largeShop();
    db.execute(
        """
        CREATE FUNCTION add() RETURNS int LANGUAGE sql AS 'INSERT INTO countries VALUES (1) RETURNING id';
        CREATE FUNCTION home() RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN add(); END'
        """);

    assertThatThrownBy(
            () ->
                db.explain(
                    Sql.of("SELECT FROM countries WHERE id = home()")
                        .afterGrowth("countries", 100)))
        .hasMessageContaining("The planner calls a function that writes");
    db.execute("CHECKPOINT");
    assertThat(db.pages("countries")).isEqualTo(1);
  }

  @Test
  void theAuditOnAStandInDoesNotPassATriggerThatItCannotRun() {
    PgSession db = largeShop();
    db.execute(
        """
        CREATE FUNCTION recount() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM count(*) FROM orders; RETURN NULL; END';
        CREATE TRIGGER a AFTER INSERT ON countries EXECUTE FUNCTION recount()
        """);

    assertThatThrownBy(
            () ->
                assertThat(Audit.of(db), Sql.of("INSERT INTO countries VALUES (1)"))
                    .hasNoFindings())
        .hasMessageContaining("the function recount, whose statements are not seen on a stand-in");
  }

  @Test
  void aSweepFindsTheFlipAndCallsItAnEstimate() {
    PgSession db = largeShop();

    Growth growth = Guard.of(db, COUNT, plan -> plan.hasWorkersPlanned(0)).reportGrowth();

    double flip = growth.claimFailsAt().orElseThrow();
    assertThat(growth.planChangesAt()).hasValue(flip);
    assertThat(db.explain(COUNT.afterGrowth("totals", flip))).hasWorkersPlanned(1);
    assertThat(db.explain(COUNT.afterGrowth("totals", flip / 1.02))).hasWorkersPlanned(0);
    assertThat(growth.toString())
        .contains("An estimate", "At 10 times the size (200,000 rows in totals) the claim holds")
        .contains("At 100 times the size (2,000,000 rows in totals) the claim is broken", "Gather");
  }

  @Test
  void aGuardSurvivesGrowthUpToItsFlipAndNoFurther() {
    PgSession db = largeShop();
    Guard serial = Guard.of(db, COUNT, plan -> plan.hasWorkersPlanned(0));

    serial.survivesGrowth(10);
    Guard.of(db, COUNT, plan -> plan.hasNoSort()).survivesGrowth(100, "totals");
    Fails.saying(
        () -> serial.survivesGrowth(100),
        "[count] Expected the claim to hold up to 100 times the size, but it is estimated to break at",
        "rows in totals");
    Fails.saying(
        () -> Guard.of(db, COUNT, plan -> plan.hasWorkersPlanned(1)).survivesGrowth(100), "today");
  }

  @Test
  void aClaimThatIsFalseOnlyAtFirstDoesNotPassUngrown() {
    AtomicInteger calls = new AtomicInteger();
    Guard fickle =
        Guard.of(
            largeShop(),
            COUNT,
            plan -> plan.hasWorkersPlanned(calls.getAndIncrement() == 0 ? 1 : 0));

    Fails.saying(() -> fickle.survivesGrowth(100), "today");
  }

  @Test
  void aTinyTableFillsItsPageFirstAndAnEmptyOneStaysEmpty() {
    PgSession db =
        open(
            create(
                standIn(
                    Dumps.LARGE_SHOP
                        + "CREATE TABLE inbox (id int); CREATE TABLE tiny (id int PRIMARY KEY);\n"
                        + Dumps.size("inbox", 0, 0, 0)
                        + Dumps.size("tiny", 1, 3, 1)
                        + Dumps.size("tiny_pkey", 2, 3, 0)
                        + Dumps.column("tiny", "id", 4, -1, ""))));
    Sql lookup = Sql.of("SELECT * FROM tiny WHERE id = 2");

    assertThat(db.explain(lookup.afterGrowth("tiny", 50))).usesSeqScanOn("tiny");
    assertThat(db.explain(lookup.afterGrowth("tiny", 1_000))).looksUpByIndex("tiny");
    assertThat(
            Guard.of(db, Sql.of("SELECT * FROM inbox, tiny"), plan -> plan.hasNoSort())
                .reportGrowth()
                .toString())
        .contains("more rows in public.tiny.", "stays so: inbox.");
    assertThatThrownBy(() -> db.explain(lookup.afterGrowth("inbox", 2)))
        .hasMessageContaining("no table with rows");
  }

  /** Each moment has 1,000 events. The whole BRIN index is read for them, however large it is. */
  private PgSession events(int times) {
    return open(
        create(
            standIn(
                """
                CREATE TABLE events (moment int, place text);
                CREATE INDEX by_range ON events USING brin (moment) WITH (pages_per_range = 1);
                CREATE INDEX by_hash ON events USING hash (moment);
                CREATE INDEX by_place ON events USING spgist (place);
                """
                    + Dumps.size("events", 100_000L * times, 1e7 * times, 100_000L * times)
                    + Dumps.size("by_range", 50L * times, 1e5 * times, 0)
                    + Dumps.size("by_hash", 1_000_000L * times, 1e7 * times, 0)
                    + Dumps.size("by_place", 40_000L * times, 1e7 * times, 0)
                    + Dumps.column("events", "place", 9, 100, "")
                    + Dumps.column("events", "moment", 4, -0.001, ", 'correlation', '1'::real"))));
  }

  @Test
  void aBrinIndexThatLosesAsItGrowsDoesNotSurviveGrowth() {
    Sql moment = Sql.of("SELECT * FROM events WHERE moment = 7");
    Guard guard = Guard.of(events(1), moment, plan -> plan.usesIndex("by_range")).holds();

    assertThat(events(10).explain(moment)).usesIndex("by_hash");
    Fails.saying(() -> guard.survivesGrowth(10), "estimated to break at", "by_hash");
  }

  @Test
  void aGrownSpGistIndexCostsWhatALargerOneDoes() {
    Sql place = Sql.of("SELECT place FROM events WHERE place = 'x'");

    assertThat(events(1).explain(place.afterGrowth("events", 10)).root().estimate().totalCost())
        .isCloseTo(events(10).explain(place).root().estimate().totalCost(), withinPercentage(1));
  }

  @Test
  void aFunctionThatThePlannerCallsMaySearchAGrownBrinOrSpGistIndex() {
    PgSession db = events(1);
    db.execute(
        """
        DROP INDEX by_hash;
        CREATE FUNCTION found() RETURNS bigint LANGUAGE sql STABLE SET enable_seqscan = off
          AS $$SELECT (SELECT count(*) FROM events WHERE place = 'x') + (SELECT count(*) FROM events WHERE moment = 7)$$
        """);

    assertThat(
            rows(db, Sql.of("SELECT FROM events WHERE moment = found()").afterGrowth("events", 2)))
        .isEqualTo(1_000);
    db.execute("CHECKPOINT");
    assertThat(db.pages("by_range")).isEqualTo(50);
  }

  @Test
  void aLesserRoleIsPlannedForAndKept() {
    PgSession db = largeShop();
    db.execute(
        """
        ALTER TABLE countries ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON countries USING (id = 1);
        SET ROLE pg_read_all_data
        """);

    assertThat(rows(db, Sql.of("TABLE countries").afterGrowth("countries", 100))).isOne();
    assertThat(db.number("SELECT (current_user = 'pg_read_all_data')::int")).isOne();
  }

  @Test
  void growthThatWouldProveNothingIsRefused() {
    PgSession db = largeShop();
    Guard guard = Guard.of(db, COUNT, plan -> plan.hasNoSort());

    assertThatThrownBy(() -> guard.survivesGrowth(10, "totals", "countries"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("reads no rows of countries");
    assertThatThrownBy(() -> guard.survivesGrowth(10, "totls"))
        .hasMessageContaining("Did you mean totals");
    assertThatThrownBy(() -> guard.survivesGrowth(10, "orders_pkey"))
        .hasMessageContaining("is no table");
    assertThatThrownBy(() -> guard.survivesGrowth(1)).hasMessageContaining("above 1");
    assertThatThrownBy(() -> COUNT.afterGrowth("totals", Double.NaN))
        .hasMessageContaining("1 to 1,000,000");
    assertThatThrownBy(() -> db.explain(COUNT.afterGrowth("orders", 200)))
        .hasMessageContaining("16 TB");
    assertThatThrownBy(() -> db.rows(COUNT.afterGrowth("totals", 2)))
        .hasMessageContaining("Use explain");
    assertThatThrownBy(
            () -> open(create(TestServer.ITEMS)).explain(Sql.of("TABLE t").afterGrowth("t", 2)))
        .hasMessageContaining("Only a stand-in's tables");
  }
}
