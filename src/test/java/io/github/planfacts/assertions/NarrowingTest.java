package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.TestServer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An index that is searched, and yet leaves the work to a filter; and scans that only look so. */
class NarrowingTest {
  private static Database database;
  private static PgSession db;

  @BeforeAll
  static void seed() {
    database = TestServer.get().createDatabase(Dataset.empty());
    db = PgSession.open(database.dataSource());
    db.execute(
        """
        CREATE TABLE u AS SELECT g AS id, 1 AS tenant, g % 4 AS region, g % 500 AS team, 'u' || g AS email,
          g AS unindexed, g % 10 <> 0 AS active, CASE WHEN g % 100 = 0 THEN now() END AS deleted_at, g AS badge
        FROM generate_series(1, 30000) g;
        ALTER TABLE u ADD PRIMARY KEY (id);
        CREATE INDEX ON u (tenant, id); CREATE INDEX ON u (deleted_at); CREATE INDEX ON u (team);
        CREATE INDEX u_region ON u (region, badge);
        CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 * 2';
        CREATE FUNCTION thrice(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 * 3';
        CREATE TABLE e AS SELECT id, email::varchar(20), unindexed, active FROM u;
        CREATE INDEX ON e (twice(id), thrice(id));
        CREATE INDEX ON e ((CASE WHEN active THEN email ELSE 'x' END), id);
        CREATE INDEX ON e (email, unindexed);
        CREATE TABLE "user's" AS SELECT id, email FROM u; CREATE INDEX ON "user's" (email, id);
        CREATE TABLE one (id int); INSERT INTO one VALUES (1);
        ANALYZE u, e, "user's", one
        """);
  }

  @AfterAll
  static void drop() {
    db.close();
    database.close();
  }

  /** With each kind of index scan forced, both estimated and executed. */
  private static Stream<Plan> plans(String query) {
    Sql indexed = Sql.of(query).with("enable_seqscan", "off");
    return Stream.of(
            indexed.with("enable_bitmapscan", "off"), indexed.with("enable_indexscan", "off"))
        .flatMap(sql -> Stream.of(db.explain(sql), db.explainAnalyze(sql)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tenant = 1 AND email = 'u7'",
        "id > 0 AND unindexed = 7",
        "deleted_at IS NULL AND email = 'u7'",
        "region = 1 AND email = 'u5'",
        "region IN (1, 2) AND email = 'u5'",
        "tenant = (SELECT id FROM one) AND email = 'u7'",
        "tenant = ANY (ARRAY(SELECT id FROM one)) AND email = 'u7'",
        "(tenant, id) > (SELECT id, 0 FROM one) AND email = 'u7'",
        "(region = 1 OR team = 7) AND email = 'u5'"
      })
  void anIndexThatLeavesMuchOfTheTableToAFilterIsNoLookup(String condition) {
    plans("SELECT * FROM u WHERE " + condition)
        .forEach(
            plan ->
                Fails.saying(
                    () -> assertThat(plan).looksUpByIndex("u"), "Expected an indexed lookup in u"));
  }

  @Test
  void theMessageSaysHowMuchItLeaves() {
    Guard guard =
        Guard.of(
            db,
            Sql.of("SELECT * FROM u WHERE deleted_at IS NULL AND email = ?", "u7"),
            plan -> plan.looksUpByIndex("u"));

    Fails.saying(
        guard::holdsIfIndexesAreForced,
        "the index does not narrow the search: it leaves about 29,700 of 30,000 rows, and 1 of them is wanted",
        "no index of u starts with a column");
  }

  @Test
  void soItIsForABindOfAGenericPlanAndOnTheInnerSideOfAJoin() {
    Sql generic =
        Sql.of("SELECT * FROM u WHERE tenant = ? AND email = ?", 1, "u7").withGenericPlan();
    Sql joined =
        Sql.of(
            "SELECT * FROM one, LATERAL (SELECT * FROM u WHERE tenant = one.id AND email = 'u7' OFFSET 0) s");

    for (Sql sql : List.of(generic, joined)) {
      Plan plan = db.explain(sql.with("enable_seqscan", "off").with("enable_bitmapscan", "off"));
      Fails.saying(() -> assertThat(plan).looksUpByIndex("u"), "does not narrow");
    }
  }

  @Test
  void aLaterKeyIsCheckedOnEveryEntryOfAWideRange() {
    plans("SELECT * FROM e WHERE email > 'a' AND unindexed = 7")
        .forEach(
            plan -> Fails.saying(() -> assertThat(plan).looksUpByIndex("e"), "does not narrow"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "u WHERE tenant = 1 AND id = 7 AND email = 'u7'",
        "u WHERE team = 7 AND email = 'u7'",
        "u WHERE id > 29000 AND unindexed = 29500",
        "u WHERE region = 1 AND active",
        "u WHERE deleted_at IS NOT NULL",
        "u WHERE team = (SELECT id FROM one) AND active",
        "e WHERE twice(id) = 14",
        "e WHERE CASE WHEN active THEN email ELSE 'x' END = 'u7'",
        "e WHERE 'u7' = email AND active"
      })
  void anIndexThatDoesTheNarrowingIsOne(String query) {
    plans("SELECT * FROM " + query)
        .forEach(plan -> assertThat(plan).looksUpByIndex(query.substring(0, 1)));
  }

  @Test
  void aSecondKeyThatIsInlinedTooIsNotTakenForTheFirst() {
    plans("SELECT * FROM e WHERE thrice(id) = 21")
        .forEach(
            plan ->
                Fails.saying(
                    () -> assertThat(plan).looksUpByIndex("e"), "Expected an indexed lookup"));
  }

  @Test
  void aSkipScanIsALookupWhereTheServerHasOne() {
    Sql sql = Sql.of("SELECT * FROM u WHERE badge = 7").with("enable_seqscan", "off");
    db.rows(sql);
    Plan executed = db.explainAnalyze(sql);

    for (Plan plan : List.of(db.explain(sql), executed)) {
      if (TestServer.get().version().matches("1[4-7].*")) {
        Fails.saying(() -> assertThat(plan).looksUpByIndex("u"), "first column");
      } else {
        assertThat(plan).usesIndex("u_region").looksUpByIndex("u");
        assertThat(executed).hasBuffersAtMost(20);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* FROM u ORDER BY id LIMIT 10",
        "* FROM u ORDER BY id DESC LIMIT 10 OFFSET 20",
        "* FROM u ORDER BY id LIMIT 50 OFFSET 450",
        "* FROM u WHERE active ORDER BY id LIMIT 10",
        "* FROM u WHERE id > 100 AND active ORDER BY id LIMIT 20",
        "* FROM u JOIN u other USING (id) ORDER BY id LIMIT 10",
        "max(id) FROM u",
        "min(id), max(team) FROM u"
      })
  void soIsAnOrderedScanThatALimitEndsSoon(String query) {
    assertThat(db.explain("SELECT " + query)).looksUpByIndex("u");
    assertThat(db.explainAnalyze("SELECT " + query)).looksUpByIndex("u");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* FROM u WHERE unindexed = 5 ORDER BY id LIMIT 1",
        "* FROM u WHERE unindexed % 100 = 7 ORDER BY id LIMIT 10",
        "* FROM u ORDER BY id LIMIT 10 OFFSET 2000",
        "* FROM u WHERE unindexed > 15000 ORDER BY id LIMIT 10",
        "* FROM u ORDER BY id LIMIT 20000",
        "* FROM u ORDER BY id LIMIT (SELECT 30000)",
        "* FROM u ORDER BY region, unindexed LIMIT 10",
        "max(id) FROM u WHERE unindexed < 10",
        "count(*) FROM (SELECT id FROM u ORDER BY id) s LIMIT 1"
      })
  void butNotOneThatReadsOnRegardless(String query) {
    plans("SELECT " + query)
        .forEach(
            plan ->
                Fails.saying(
                    () -> assertThat(plan).looksUpByIndex("u"), "Expected an indexed lookup"));
  }

  @Test
  void norAPageByOrThatFirstPassesAllTheEarlierPages() {
    Sql page =
        Sql.of(
            "SELECT * FROM u WHERE region > 2 OR (region = 2 AND badge > 7) ORDER BY region, badge LIMIT 10");

    Fails.saying(
        () -> assertThat(db.explain(page)).looksUpByIndex("u"), "u_region", "first column");
  }

  @Test
  void anEstimateCannotTellHowManyRowsTie() {
    Sql ties = Sql.of("SELECT * FROM u ORDER BY region FETCH FIRST 1 ROWS WITH TIES");

    assertThatThrownBy(() -> assertThat(db.explain(ties)).looksUpByIndex("u"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("WITH TIES");
    Fails.saying(() -> assertThat(db.explainAnalyze(ties)).looksUpByIndex("u"), "u_region");
  }

  @Test
  void norALimitThatIsLargeInTheExecutionNorARangeThatAnOffsetSkips() {
    Sql all = Sql.of("SELECT * FROM u ORDER BY id LIMIT ?", 30_000).withGenericPlan();
    Sql farPage = Sql.of("SELECT * FROM u WHERE id > 0 ORDER BY id LIMIT 10 OFFSET 20000");

    Fails.saying(
        () -> assertThat(db.explainAnalyze(all)).looksUpByIndex("u"),
        "its LIMIT may not end it soon");
    Fails.saying(
        () -> assertThat(db.explain(farPage)).looksUpByIndex("u"), "reads and drops over a tenth");
  }

  @Test
  void norABrinIndexThatExcludesNothing() {
    db.execute(
        """
        CREATE TABLE b AS SELECT id AS ordered, id * 7919 % 30000 AS shuffled FROM u;
        CREATE INDEX ON b USING brin (ordered) WITH (pages_per_range = 2);
        CREATE INDEX ON b USING brin (shuffled); ANALYZE b
        """);
    Function<String, Guard> by =
        column ->
            Guard.of(
                db,
                Sql.of("SELECT * FROM b WHERE " + column + " = ?", 500),
                plan -> plan.looksUpByIndex("b"));

    by.apply("ordered").holdsIfIndexesAreForced();
    Fails.saying(by.apply("shuffled")::holdsIfIndexesAreForced, "does not narrow");
  }

  @Test
  void quotesInANameAndALongBindAreJustText() {
    for (String bind : List.of("it's (id = 1)", "x'".repeat(20_000))) {
      assertThat(db.explain("SELECT * FROM \"user's\" WHERE email = ?", bind))
          .looksUpByIndex("user's");
    }
  }

  @Test
  void aSavedPlanCannotTellUnlessItHasASeqScan() {
    String saved = "{\"Plan\": {\"Node Type\": \"%s\", \"Relation Name\": \"u\"%s}}";
    Plan searched =
        Plan.fromJson(
            saved.formatted(
                "Index Scan", ", \"Index Name\": \"u_region\", \"Index Cond\": \"(badge = 7)\""));

    assertThatThrownBy(() -> assertThat(searched).looksUpByIndex("u"))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("cannot tell", "saved plan");
    Fails.saying(
        () -> assertThat(Plan.fromJson(saved.formatted("Seq Scan", ""))).looksUpByIndex("u"),
        "a Seq Scan on u");
  }

  @Test
  void aRoleThatMayReadOnlyThePartitionedTableGetsTheSameAnswers() {
    db.execute(
        """
        CREATE TABLE p (LIKE u) PARTITION BY RANGE (id);
        CREATE TABLE p_1 PARTITION OF p FOR VALUES FROM (0) TO (2000);
        INSERT INTO p SELECT * FROM u WHERE id < 2000;
        CREATE INDEX ON p (tenant); CREATE INDEX ON p (team); ANALYZE p;
        CREATE ROLE of_the_root; GRANT SELECT ON p TO of_the_root
        """);
    Function<String, Plan> where =
        condition ->
            db.explain(
                Sql.of("SELECT * FROM p WHERE email = 'u1' AND " + condition)
                    .with("role", "of_the_root")
                    .with("enable_seqscan", "off")
                    .with("enable_bitmapscan", "off"));

    assertThat(where.apply("team = 1")).looksUpByIndex("p");
    Fails.saying(
        () -> assertThat(where.apply("tenant = 1")).looksUpByIndex("p"), "does not narrow");
  }
}
