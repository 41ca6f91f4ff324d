package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a server can show of the rules: which fix is kept, and what binds and roles change. */
class FixesTest extends OnShop {
  @Test
  void noIndexIsOfferedForOneSearchedValue() {
    assertThat(
            assertFinds("expression-on-column", "SELECT * FROM $t WHERE strpos(name, '12345') > 0")
                .fix())
        .isEmpty();
  }

  @Test
  void theFixHasNoMoreKeysThanItNeeds() {
    assertThat(
            assertFinds(
                    "missing-index", "SELECT * FROM $t WHERE grp = 5 AND k = 5 AND state = 'done'")
                .fix())
        .contains("CREATE INDEX ON public.items (k);");
  }

  @Test
  void twoIndexesThatHelpOnlyTogetherAreOfferedTogether() {
    List<Finding> findings =
        findings("SELECT * FROM items i JOIN parts p ON p.k = i.k + 1 WHERE i.name = 'Name7'");

    assertThat(findings)
        .extracting(Finding::table)
        .containsExactlyInAnyOrder("public.items", "public.parts");
    assertThat(findings.get(0).fix().orElseThrow())
        .contains("public.items (name)", "public.parts (k)");
  }

  @Test
  void oneRowIsCountedInTheSingular() {
    String statement = "SELECT * FROM owners WHERE id = 1 AND -id NOT IN (SELECT k FROM $t)";

    assertThat(assertFinds("not-in-subquery", statement).toString()).containsPattern(" 1 row\\b");
  }

  @Test
  void aGenericPlanThatTheServerWouldChooseIsJudged() {
    execute("CREATE INDEX ON $t (id) WHERE state = 'open'");
    String open = "SELECT sum(k) FROM $t WHERE state = ?";

    assertThat(assertFinds("partial-index-mismatch", open, "open").toString())
        .startsWith("The statement's generic plan reads 20,000 rows");
    execute("SET plan_cache_mode = force_custom_plan");
    assertThat(findings(open, "open")).isEmpty();
  }

  @Test
  void columnsThatDependOnEachOtherGetExtendedStatistics() {
    execute(
        "CREATE TABLE linked AS SELECT g % 200 AS a, g % 200 AS b, g % 200 AS c, g AS n FROM generate_series(1, 40000) g; CREATE INDEX ON linked (a, b, c); ANALYZE linked");
    use("linked");

    assertThat(
            assertFinds(
                    "stale-statistics",
                    "SELECT count(*) FROM linked x JOIN linked y ON x.n = y.n WHERE (x.a, x.b, x.c) = (1, 1, 1) AND (y.a, y.b, y.c) = (1, 1, 1)")
                .fix()
                .orElseThrow())
        .startsWith("CREATE STATISTICS");
  }

  @Test
  void aBindIsJudgedWithItsType() {
    assertFinds("type-mismatch", "SELECT * FROM $t WHERE id BETWEEN ? AND ?", 5.0, 9.0);
    assertThat(findings("SELECT * FROM $t WHERE id BETWEEN ? AND ?", 5, 9)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {PLAIN, ELSEWHERE, PARTITIONED})
  void aRoleThatCannotSeeTheCheckGetsTheCauseFromTheCounters(String table) {
    use(table);
    execute("ALTER TABLE $t ADD FOREIGN KEY (owner_id) REFERENCES owners ON DELETE CASCADE");
    becomeOrdinary();

    assertThat(assertFinds("unindexed-foreign-key", "DELETE FROM owners WHERE id = 5").fix())
        .isEmpty();
  }
}
