package io.github.planfacts.story;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnWorkloads;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A story in SQL as the workload of two builds. */
class WorkloadTest extends OnWorkloads {
  private static final String SAME_SAMPLE =
      "SELECT md5(string_agg(concat(tablename, attname, null_frac, n_distinct, most_common_vals, most_common_freqs, histogram_bounds, correlation, most_common_elems), '' ORDER BY tablename, attname, inherited)) FROM pg_stats WHERE schemaname = 'public'";

  @Test
  void rowsOfChanceAreTheBaselinesOnAllServersAndNoneIsLost() {
    List<String> seen = new ArrayList<>();

    compare(
        """
        CREATE TABLE "Odd one" (id serial PRIMARY KEY, at timestamptz DEFAULT clock_timestamp(), twice int GENERATED ALWAYS AS (id * 2) STORED);
        INSERT INTO "Odd one" SELECT FROM generate_series(1, 100 + pg_backend_pid() % 7);
        CREATE TABLE child (id int REFERENCES "Odd one") PARTITION BY LIST (id);
        CREATE TABLE child_1 PARTITION OF child DEFAULT;
        INSERT INTO child VALUES (1), (2);
        CREATE MATERIALIZED VIEW latest AS SELECT max(at) FROM "Odd one";
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
        CREATE TRIGGER refuse BEFORE INSERT OR TRUNCATE ON child_1 EXECUTE FUNCTION refuse();
        VACUUM "Odd one";
        SELECT clock_timestamp() AS then \\gset
        --@ measure chance
        SELECT *, :'then', (SELECT last_value FROM "Odd one_id_seq"), (TABLE latest) FROM "Odd one" JOIN child USING (id);
        SET enable_seqscan = off;
        --@ measure visible
        SELECT id FROM "Odd one" WHERE id < 3;
        BEGIN;
        CREATE TEMPORARY TABLE own AS SELECT gen_random_uuid();
        --@ measure temporary
        SELECT * FROM own, child;
        """,
        query -> {
          assertThat(query).hasSameResult();
          assertThat(query.candidatePlan()).hasRows(2);
          if (query.name().equals("visible")) {
            assertThat(query.candidatePlan()).hasHeapFetches(0);
          }
          seen.add(query.name());
        });

    assertThat(seen).containsExactly("chance", "visible", "temporary");
    assertThat(flowedTable())
        .contains("all servers were given the baseline's rows of \"Odd one\", child");
  }

  @Test
  void rowsThatOnlyTheCandidateGetsWrongStayWrong() {
    Fails.saying(
        () ->
            compare(
                "CREATE TABLE sided AS SELECT current_setting('my.side');~--@ measure sided~TABLE sided;",
                query -> assertThat(query).hasSameResult()),
        "('baseline'), the baseline gives 1 and the candidate 0");
    assertThat(flowedTable())
        .contains("Warning: the same statements left other rows in sided on the candidate");
  }

  @Test
  void aWriteThatLeavesOtherRowsHasAnotherResult() {
    String story =
        """
        CREATE TABLE earlier AS SELECT current_setting('my.side');
        CREATE TABLE written AS SELECT 'a' AS side, now() AS changed;
        --@ measure NAME
        UPDATE written SET side = VALUE, changed = now();
        """;

    compare(
        story.replace("NAME", "clock").replace("VALUE", "clock_timestamp()"),
        query -> assertThat(query).hasSameResult());
    Fails.saying(
        () ->
            compare(
                story.replace("NAME", "wrong").replace("VALUE", "current_setting('my.side')"),
                query -> assertThat(query).hasSameResult()),
        "On the candidate it leaves other rows in written.");
  }

  @Test
  void sampledStatisticsAreTheBaselinesOnAllServers() {
    String story =
        """
        SET default_statistics_target = 2;
        CREATE TYPE mood AS ENUM ('low', 'high');
        CREATE TABLE sampled AS SELECT g % 97 AS a, (g * g) % 89 AS b, ARRAY[g % 7, g % 11] AS tags, md5(g::text) || chr(39) || chr(92) AS note,
          CASE WHEN g % 3 = 0 THEN 'low' ELSE 'high' END::mood AS mood FROM generate_series(1, 20000) g;
        CREATE INDEX partial ON sampled ((a * b)) WHERE b < 40;
        CREATE INDEX ON sampled (lower(note));
        CREATE STATISTICS joint ON a, b, mood, (a + b) FROM sampled;
        ANALYZE sampled;
        --@ measure NAME
        SELECT (SAME), (SELECT reltuples FROM pg_class WHERE relname = 'partial'),
          (SELECT concat(n_distinct, dependencies, most_common_vals, most_common_freqs) FROM pg_stats_ext),
          (SELECT concat(n_distinct, histogram_bounds, correlation) FROM pg_stats_ext_exprs),
          (SELECT count(*) FROM sampled WHERE a + b < 9 AND a = 3 AND mood < 'high' AND tags @> '{1}');
        """
            .replace("SAME", SAME_SAMPLE);

    compare(story.replace("NAME", "sampled"), query -> assertThat(query).hasSameResult());

    assertThatThrownBy(
            () ->
                Given.setting(
                    "planfacts.statistics",
                    "own",
                    () ->
                        compare(
                            story.replace("NAME", "own"),
                            query -> assertThat(query).hasSameResult())))
        .hasMessageContaining("different rows on two servers of the baseline");
  }

  @Test
  void aWriteIsTimedOnCopiesAndItsEffectsStayOnce() {
    compare(
        """
        CREATE TABLE once (id int PRIMARY KEY, by text DEFAULT current_setting('app.login'));
        SET app.login = 'me';
        PREPARE add AS INSERT INTO once VALUES (2);
        CREATE FUNCTION hidden() RETURNS void LANGUAGE sql AS 'INSERT INTO once VALUES (3)';
        --@ measure plain
        INSERT INTO once VALUES (1);
        --@ measure prepared
        EXECUTE add;
        --@ measure hidden
        SELECT hidden();
        --@ measure indexed
        CREATE INDEX CONCURRENTLY by_user ON once (by);
        --@ measure vacuumed
        VACUUM once;
        SELECT 1 / (count(*) = 3)::int FROM once;
        """,
        query -> {
          assertThat(query).hasSameResult();
          query.latency();
        });

    assertThat(List.of("plain", "prepared", "hidden", "indexed", "vacuumed"))
        .allSatisfy(
            name ->
                assertThat(flowedTable())
                    .contains(name + ": each run commits, on a new copy of the database."));
  }

  @Test
  void aDeferredTriggerIsPartOfTheTime() {
    compare(
        """
        CREATE TABLE late (id int);
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN PERFORM pg_sleep(0.2) WHERE current_setting(''my.side'') = ''candidate''; RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON late INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle();
        --@ measure deferred
        INSERT INTO late VALUES (1);
        """,
        query -> {
          query.latency();
          assertThat(query.soFar().latency().orElseThrow().samples().candidate().min())
              .isGreaterThan(200);
        });
  }

  @Test
  void theTableSaysWhatItCouldNotCommitAndWhatTheStoryOverrode() {
    compare(
        "CREATE TABLE t (id int);~BEGIN;~SET work_mem = '1MB';~--@ measure open~INSERT INTO t VALUES (1);",
        QueryComparison::latency);

    assertThat(flowedTable())
        .contains(
            "open: its commit is not timed. Each run is rolled back, since it is in an open transaction.")
        .contains(
            "open: it sets work_mem itself, so the value that the candidate was given has no effect on it.");
  }

  @Test
  void eachValueHasItsRowsAndAPlainExplainIsOnlyPlanned() {
    List<QueryComparison> past = new ArrayList<>();

    compare(
        "--@ vary n 1 2~--@ measure planned~EXPLAIN SELECT :n / (random() * 0)::int;",
        query -> {
          query.latency();
          past.add(query);
        });

    assertThat(builds.toString())
        .containsPattern("(?s)\nplanning, ms .*\nn=1, planned\\s.*\nn=2, planned\\s");
    assertThatThrownBy(() -> past.get(0).latency()).hasMessageContaining("The story has gone on");
  }

  @Test
  void theGateJudgesAllMeasuresAndPassesOverNoneInSilence() {
    Workload workload =
        Workload.of(
            file(
                "story.sql",
                """
                CREATE TABLE t AS SELECT generate_series(1, 5000) AS id;
                --@ measure varying
                SELECT clock_timestamp();
                --@ measure heavier
                SELECT count(*) FILTER (WHERE false) FROM t WHERE current_setting('my.side') = 'candidate';
                --@ measure spilling
                SELECT count(*) FROM generate_series(1, CASE current_setting('my.side') WHEN 'candidate' THEN 300000 ELSE 0 END) WHERE random() > 2;
                --@ measure other
                SELECT current_setting('my.side');
                """));

    Fails.saying(
        () ->
            Given.setting(
                "planfacts.timings", "off", () -> quickly(() -> workload.assertNoWorse(builds))),
        "[heavier] Expected at most 0 buffers",
        "[spilling] Expected at most 50 temporary blocks",
        "[other] Expected the same result");
    assertThat(flowedTable())
        .contains(
            "varying: its results were not judged.",
            "other: its times were not judged. Timings are off.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT 1;                                                  | has nothing to compare
      --@ measure a~SELECT 1 / 0;                                | story.sql, line 1:
      BEGIN;~--@ measure b~COMMIT;                               | put it in a pgbench script
      BEGIN;~--@ measure c~VACUUM;                               | it is in an open transaction
      SELECT 1 / length(ltrim(current_setting('my.side'), 'candidte'));~--@ measure d~SELECT 1; | That was on the candidate
      SELECT current_setting('my.side') = 'candidate' AS c \\gset~\\if :c~--@ measure e~SELECT 1;~\\endif | not every server comes to this measure
      """)
  void aMistakeNamesItsCause(String story, String message) {
    assertThatThrownBy(() -> compare(story, query -> {}))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }
}
