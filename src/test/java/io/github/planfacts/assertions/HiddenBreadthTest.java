package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.TestServer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Searches of a whole table that look narrow: without statistics, or below the node that filters.
 */
class HiddenBreadthTest {
  private static Database database;
  private static PgSession db;

  @BeforeAll
  static void seed() {
    database = TestServer.get().createDatabase(Dataset.empty());
    db = PgSession.open(database.dataSource());
    db.execute(
        """
        CREATE TABLE u (id int PRIMARY KEY, tenant int, team int, email text, active bool, bio text);
        CREATE INDEX ON u (tenant); CREATE INDEX ON u (team); CREATE INDEX ON u (bio text_pattern_ops);
        CREATE TABLE fresh (LIKE u INCLUDING ALL); CREATE TABLE wide (LIKE u INCLUDING ALL);
        CREATE TABLE outgrown (LIKE u INCLUDING ALL); ANALYZE outgrown;
        INSERT INTO u SELECT g, 1, g % 500, 'u' || g, g % 10 <> 0, 'b' || g FROM generate_series(1, 20000) g;
        INSERT INTO fresh TABLE u; INSERT INTO outgrown TABLE u;
        INSERT INTO wide SELECT id, 1, team, email, active, repeat('x', 1000) FROM u WHERE id <= 2000;
        CREATE TABLE few (LIKE u INCLUDING ALL); INSERT INTO few SELECT * FROM u WHERE id <= 20;
        CREATE TABLE counted AS TABLE u; ALTER TABLE counted ADD PRIMARY KEY (id);
        CREATE INDEX ON counted (tenant); CREATE INDEX ON counted (team); CREATE INDEX ON counted (bio text_pattern_ops);
        CREATE TABLE later (LIKE u); CREATE INDEX ON later (tenant, id, email); INSERT INTO later TABLE u;
        CREATE TABLE guarded AS TABLE u; CREATE INDEX ON guarded (tenant); CREATE INDEX ON guarded (team);
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY everything ON guarded USING (true);
        CREATE ROLE under_a_policy; GRANT SELECT ON guarded TO under_a_policy;
        CREATE TABLE one AS SELECT 1 AS id, 'u7' AS email;
        ANALYZE u, one
        """);
  }

  @AfterAll
  static void drop() {
    db.close();
    database.close();
  }

  private static List<Sql> byIndex(String query) {
    Sql indexed = Sql.of(query).with("enable_seqscan", "off").with("jit", "off");
    return List.of(
        indexed.with("enable_bitmapscan", "off"), indexed.with("enable_indexscan", "off"));
  }

  private static void isRefused(Plan plan, String table, String remedy) {
    assertThatThrownBy(() -> assertThat(plan).looksUpByIndex(table))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("cannot tell", remedy);
  }

  private static void isFalse(Plan plan, String table) {
    Fails.saying(() -> assertThat(plan).looksUpByIndex(table), "does not narrow");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fresh", "counted", "outgrown"})
  void withoutStatisticsAFilteredSearchIsRefusedUntilItIsExecuted(String table) {
    for (Sql sql : byIndex("SELECT * FROM " + table + " WHERE tenant = 1 AND email = 'u7'")) {
      isRefused(db.explain(sql), table, "ANALYZE " + table);
      isFalse(db.explainAnalyze(sql), table);
    }
    for (Sql sql : byIndex("SELECT * FROM " + table + " WHERE team = 7 AND email = 'u7'")) {
      assertThat(db.explainAnalyze(sql)).looksUpByIndex(table);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"id = 7 AND active", "id IN (7, 8) AND active", "team = 7", "bio LIKE 'b777%'"})
  void aUniqueKeyOrASearchWhoseRowsAreAllWantedNeedsNoStatistics(String condition) {
    for (String table : List.of("fresh", "counted", "outgrown")) {
      for (Sql sql : byIndex("SELECT * FROM " + table + " WHERE " + condition)) {
        assertThat(db.explain(sql)).looksUpByIndex(table);
        assertThat(db.explainAnalyze(sql)).looksUpByIndex(table);
      }
    }
  }

  @Test
  void anExecutionThatHidesItsBreadthIsRefusedToo() {
    for (Sql sql : byIndex("SELECT id FROM wide WHERE tenant = 1 AND email = 'u7'")) {
      isRefused(db.explainAnalyze(sql), "wide", "ANALYZE wide");
    }
    for (Sql sql : byIndex("SELECT * FROM later WHERE tenant = 1 AND email = 'u7'")) {
      isRefused(db.explainAnalyze(sql), "later", "ANALYZE later");
    }
    for (Sql sql : byIndex("SELECT * FROM few WHERE tenant = 1 AND email = 'u7'")) {
      isRefused(db.explainAnalyze(sql), "few", "ANALYZE few");
    }
    Sql lucky = byIndex("SELECT * FROM fresh WHERE tenant = 1 AND email = 'u1' LIMIT 1").get(0);
    isRefused(db.explainAnalyze(lucky), "fresh", "ANALYZE fresh");
  }

  @Test
  void anIndexOnAnExpressionIsNoNarrowerThanItsColumn() {
    db.execute(
        """
        CREATE TABLE computed AS TABLE u; ANALYZE computed;
        CREATE INDEX ON computed (abs(tenant)); CREATE INDEX ON computed (lower(bio))
        """);
    String query = "SELECT * FROM computed WHERE email = 'u7' AND ";

    for (Sql sql : byIndex(query + "abs(tenant) = 1")) {
      isRefused(db.explain(sql), "computed", "ANALYZE computed");
    }
    for (Sql sql : byIndex(query + "lower(bio) = 'b7'")) {
      assertThat(db.explain(sql)).looksUpByIndex("computed");
    }
    db.execute("ANALYZE computed");
    isFalse(db.explain(byIndex(query + "abs(tenant) = 1").get(0)), "computed");
  }

  @Test
  void aSizeBringsStatistics() {
    Sql sql = Sql.of("SELECT * FROM few WHERE team = 7 AND email = 'u7'");

    assertThat(db.explain(sql.at(Sizes.assumed()))).looksUpByIndex("few");
  }

  @Test
  void aRoleThatCannotSeeTheStatisticsGetsTheSameAnswers() {
    Sql sql =
        byIndex("SELECT * FROM guarded WHERE team = 7 AND email = 'u7'")
            .get(0)
            .with("role", "under_a_policy");

    isRefused(db.explain(sql), "guarded", "ANALYZE guarded");
    db.execute("ANALYZE guarded");
    assertThat(db.explain(sql)).looksUpByIndex("guarded");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM (SELECT *, row_number() OVER (ORDER BY email) FROM u WHERE %s) s WHERE email = 'u7'",
        "SELECT * FROM (SELECT *, count(*) OVER () FROM u WHERE %s) s WHERE email = 'u7' LIMIT 1",
        "SELECT * FROM (SELECT * FROM u WHERE %s OFFSET 0) s WHERE email = 'u7'",
        "SELECT * FROM (SELECT * FROM u WHERE %s LIMIT 1000000) s WHERE email = 'u7'",
        "SELECT * FROM (SELECT DISTINCT ON (bio || '') * FROM u WHERE %s) s WHERE email = 'u7'",
        "WITH c AS MATERIALIZED (SELECT * FROM u WHERE %s) SELECT * FROM c WHERE email = 'u7'",
        "SELECT * FROM (SELECT * FROM u WHERE %s UNION ALL SELECT * FROM u WHERE id = 1 OFFSET 0) s WHERE email = 'u7'",
        "SELECT * FROM u JOIN (SELECT email FROM one OFFSET 0) o USING (email) WHERE %s"
      })
  void aFilterAboveTheScanCountsAsItsOwn(String query) {
    for (Sql sql : byIndex(query.formatted("tenant = 1"))) {
      isFalse(db.explain(sql), "u");
      isFalse(db.explainAnalyze(sql), "u");
    }
    for (Sql sql : byIndex(query.formatted("team = 7"))) {
      assertThat(db.explain(sql)).looksUpByIndex("u");
      assertThat(db.explainAnalyze(sql)).looksUpByIndex("u");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id + 0 FROM u WHERE %s GROUP BY 1 HAVING max(email) = 'u7'",
        "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY active ORDER BY email) FROM u WHERE %s) s WHERE rank <= 3"
      })
  void whereThePlannerOnlyGuessesWhatIsKeptItTakesAnExecution(String query) {
    for (Sql sql : byIndex(query.formatted("tenant = 1"))) {
      isRefused(db.explain(sql), "u", "explainAnalyze");
      isFalse(db.explainAnalyze(sql), "u");
    }
    for (Sql sql : byIndex(query.formatted("team = 7"))) {
      assertThat(db.explain(sql)).looksUpByIndex("u");
    }
  }

  @Test
  void aFilterAboveAWindowNeedsStatisticsToo() {
    for (Sql sql :
        byIndex(
            "SELECT * FROM (SELECT *, count(*) OVER () FROM fresh WHERE tenant = 1) s WHERE email = 'u7'")) {
      isRefused(db.explain(sql), "fresh", "ANALYZE fresh");
      isFalse(db.explainAnalyze(sql), "fresh");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT *, row_number() OVER (ORDER BY email) FROM u WHERE tenant = 1",
        "SELECT * FROM (SELECT *, count(*) OVER () FROM u WHERE tenant = 1) s WHERE active",
        "SELECT active, count(*) FROM u WHERE tenant = 1 GROUP BY active",
        "SELECT count(*) FROM u WHERE tenant = 1 HAVING count(*) < 5",
        "SELECT * FROM (SELECT * FROM u WHERE id > 0 ORDER BY id LIMIT 10) s WHERE email = 'u7'",
        "SELECT * FROM u JOIN u other USING (id) WHERE u.tenant = 1 AND other.tenant = 1",
        "SELECT * FROM one WHERE EXISTS (SELECT FROM u WHERE tenant = one.id OFFSET 0)",
        "SELECT * FROM (SELECT * FROM u WHERE id = 7 OFFSET 0) s WHERE email = 'u8'"
      })
  void rowsThatAreUsedOrNeverReadAreNotDropped(String query) {
    Sql sql = byIndex(query).get(0);

    assertThat(db.explain(sql)).looksUpByIndex("u");
    assertThat(db.explainAnalyze(sql)).looksUpByIndex("u");
  }
}
