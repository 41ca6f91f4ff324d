package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT DISTINCT grp FROM $t WHERE state = 'done'",
        "SELECT DISTINCT grp, flagged FROM $t",
        "SELECT DISTINCT ON (grp) * FROM $t WHERE id > 100 ORDER BY grp, at DESC",
        "SELECT DISTINCT ON (grp, flagged) * FROM $t ORDER BY grp, flagged, at"
      })
  void theJumpsThatAreShownGiveTheSameRowsAndNoFinding(String statement) {
    String text = findings(statement).get(0).toString();
    String jumps = text.substring(text.indexOf("WITH RECURSIVE"));
    execute(
        "CREATE INDEX ON $t "
            + text.replaceFirst("(?s).*It needs an index on (\\(.*?\\)).*", "$1"));

    assertThat(db.rows(Sql.of(jumps)).toString()).hasSameSizeAs(db.rows(sql(statement)).toString());
    assertThat(
            db.number(
                "SELECT count(*) FROM ((%s) EXCEPT (%s)) AS missed"
                    .formatted(sql(statement).text(), jumps)))
        .isZero();
    assertThat(findings(jumps)).isEmpty();
  }

  @Test
  void anOrderAndAJoinThatNeedAnIndexEachAreFoundWithoutAFilter() {
    execute(
        "CREATE TABLE tags AS SELECT g AS id, g % 20000 + 1 AS item FROM generate_series(1, 60000) g; ANALYZE tags");

    assertThat(
            findings(
                "SELECT DISTINCT i.id, i.at FROM $t i LEFT JOIN tags ON item = i.id ORDER BY i.at DESC LIMIT 20"))
        .hasSize(2)
        .allSatisfy(
            finding ->
                assertThat(finding.fix().orElseThrow()).contains("items (at)", "tags (item)"));
  }

  @Test
  void bothDirectionsOfAnOrderGetOneIndex() {
    assertThat(
            Stream.of("at, k DESC", "at DESC, k")
                .map(
                    order ->
                        findings("SELECT * FROM $t ORDER BY " + order + " LIMIT 5")
                            .get(0)
                            .fix()
                            .orElseThrow()))
        .containsOnly("CREATE INDEX ON public.items (at, k DESC);");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          payload ; text          ; 'short' || g                     ; payload = 'short7'
          inhalt  ; text          ; '{"n":' || g || '}'              ; inhalt = 'x'
          inhalt  ; text          ; repeat(md5(g::text), 4)          ; lower(inhalt) = 'x'
          wert    ; varchar(4000) ; 'short' || g                     ; wert = 'short7' AND half = 1
          body    ; text          ; 'short' || g                     ; body LIKE 'short777%'
          """)
  void aFixTakesALongValueLater(String column, String type, String value, String condition) {
    execute(
        "CREATE TABLE log (%s %s, half int); INSERT INTO log SELECT %s, g %% 2 FROM generate_series(1, 20000) g; ANALYZE log"
            .formatted(column, type, value));

    execute(findings("SELECT * FROM log WHERE " + condition).get(0).fix().orElseThrow());

    assertThat(
            db.number(
                "WITH added AS (INSERT INTO log SELECT string_agg(md5(g::text), '') FROM generate_series(1, 120) g RETURNING 1) SELECT count(*) FROM added"))
        .isOne();
  }

  @Test
  void wasteIsAFindingThoughNoIndexEndsIt() {
    assertThat(
            assertFinds(
                    "or-condition",
                    "SELECT * FROM $t WHERE k = 5 OR id IN (SELECT id FROM owners WHERE email = 'owner7')")
                .fix())
        .isEmpty();
  }

  @Test
  void theRowsOfASubqueryAreNotToldAsTheOuterTables() {
    assertThat(
            assertFinds(
                    "deep-offset",
                    "SELECT id, (SELECT email FROM owners WHERE id = owner_id) FROM $t ORDER BY id LIMIT 5 OFFSET 9000")
                .toString())
        .containsPattern(
            "^The statement reads 18,010 rows and [\\d,]+ buffers in all, for public.items,");
  }

  @Test
  void aPartialIndexOfAnotherStateIsNotToBlame() {
    execute(
        "CREATE INDEX ON $t (k) WHERE state = 'open'; CREATE INDEX ON $t (at) WHERE state = 'done'");

    assertThat(
            assertFinds(
                    "order-by-limit",
                    "SELECT * FROM $t WHERE state = 'done' AND at < '2020-06-01' ORDER BY k LIMIT 5")
                .fix())
        .contains("CREATE INDEX ON public.items (k) WHERE (state = 'done'::text);");
  }

  @Test
  void theLatestRowByASubqueryIsFoundThoughItHasItsIndex() {
    execute("CREATE INDEX ON $t (grp, at DESC)");

    assertFinds(
        "correlated-subquery",
        "SELECT * FROM $t i WHERE id = (SELECT id FROM $t WHERE grp = i.grp ORDER BY at DESC LIMIT 1)");
  }

  @Test
  void jumpsPassOverTheNullsThatAMaxDoesAndAreNotShownForSeveralRowsOfAGroup() {
    execute("UPDATE $t SET at = NULL WHERE id < 100");
    String text = findings("SELECT grp, max(at) FROM $t GROUP BY grp").get(0).toString();

    assertThat(
            db.number(
                "SELECT count(at) FROM ("
                    + text.substring(text.indexOf("WITH RECURSIVE"))
                    + ") AS latest"))
        .isEqualTo(20);
    assertThat(findings("SELECT grp, min(at), max(at) FROM $t GROUP BY grp").get(0).toString())
        .doesNotContain("RECURSIVE");
  }

  @Test
  void oneValueThatIsTooLongForABtreeLeadsToAHashIndex() {
    execute(
        "CREATE TABLE log AS SELECT 'x' || g AS wert FROM generate_series(1, 20000) g; INSERT INTO log SELECT string_agg(md5(g::text), '') FROM generate_series(1, 200) g; ANALYZE log");

    assertThat(findings("SELECT * FROM log WHERE wert = 'x7'").get(0).fix())
        .contains("CREATE INDEX ON public.log USING hash (wert);");
  }

  @Test
  void aJoinThatThePlannerOverratesIsProvedWithoutItsChoice() {
    execute(
        "CREATE TABLE files AS SELECT g / 5 AS layer, g FROM generate_series(1, 60000) g; CREATE INDEX ON files (layer); ALTER TABLE files ALTER layer SET (n_distinct = 2); ANALYZE files");
    use("files");

    assertThat(
            assertFinds(
                    "unexplained",
                    "SELECT g FROM files WHERE layer IN (SELECT abs(n) FROM generate_series(1, 15) n)")
                .toString())
        .contains("without enable_hashjoin=off");
  }
}
