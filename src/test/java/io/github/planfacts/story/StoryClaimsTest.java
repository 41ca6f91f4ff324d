package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of claim holds where it is true, and is broken where it is false. */
class StoryClaimsTest extends OnStories {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      shows Index Cond: (id = 42)       | shows Index Cond: (id = 4)     | SELECT * FROM t WHERE id = 42
      shows Rows Removed by Filter: 29999 | shows Rows Removed by Filter: 2 | SELECT * FROM t WHERE b = 42
      lacks Seq Scan on t               | lacks Index Scan using t_pkey  | SELECT * FROM t WHERE id = 42
      lacks Index Scan using t_a on t   | lacks Aggregate                | SELECT a FROM t GROUP BY a, b
      shows Seq Scan on t               | shows Index                    | EXPLAIN (FORMAT JSON) TABLE t
      expect m.rows = 30                | expect m.rows = 31             | SELECT * FROM t WHERE a = 1
      expect m.buffers = 163            | expect m.buffers < 163         | TABLE t
      expect m.rows / m.estimated_rows < 1 AND m.rows / m.estimated_rows > 0 | expect m.cost < 1 | SELECT * FROM t WHERE b + 0 = 1
      expect m.heap_fetches = 0         | expect m.heap_fetches > 0      | SELECT id FROM t WHERE id < 9
      expect m.rows_removed = 29999     | expect m.rows_removed = 0      | SELECT * FROM t WHERE b = 42
      expect m.temp_blocks = 0          | expect m.temp_blocks > 0       | TABLE t ORDER BY b
      expect m.planning_buffers > 0     | expect m.planning_buffers = 0  | TABLE t
      expect m.wal_bytes > 0            | expect m.wal_bytes = 0         | EXPLAIN (ANALYZE, WAL) DELETE FROM t WHERE id = 1
      expect m.plan #>> '{Plan,Node Type}' = 'Seq Scan' | expect m.plan::text LIKE '%Sort%' | SELECT 'Sort' FROM t
      expect m.plan ? 'Plan' -- why     | expect m.plan::text LIKE '%Time%' | EXPLAIN (ANALYZE) SELECT '{}'::jsonb ? 'a'
      expect NOT EXISTS (SELECT FROM t WHERE id = 1) | expect (SELECT count(*) FROM t) = 30000 | DELETE FROM t WHERE id = 1
      expect major * 10000 + minor = :SERVER_VERSION_NUM | expect major < 14 | SELECT 1
      """)
  void aClaimAboutOneStatement(String truth, String falsehood, String statement) {
    StoryResult result =
        run(TABLE + "--@ measure m~--@ " + truth + "~--@ " + falsehood + "~" + statement);

    assertBroken(result)
        .hasMessageStartingWith(
            folder.resolve("story.sql") + ", line 7: '" + falsehood + "' is broken");
    assertThat(result.test().facts())
        .extracting(Fact::verdict)
        .startsWith(Verdict.HOLDS, Verdict.BROKEN);
  }

  @Test
  void aBrokenClaimShowsItsFiguresAndTheirPlans() {
    assertBroken(
            run(
                TABLE
                    + "--@ measure lookup"
                    + LOOKUP
                    + "--@ measure all~--@ expect all.buffers < lookup.rows~TABLE t;"))
        .hasMessageContainingAll(
            "line 8",
            "all.buffers is 163, lookup.rows is 1.",
            "Seq Scan on t  (cost=",
            "Index Cond: (id = 42)");
  }

  @Test
  void everyBrokenClaimIsToldAndOutranksALaterMistake() {
    assertBroken(
            run(
                "--@ measure m~--@ shows Sort~--@ shows Limit~--@ expect m.heap_fetches = 0~SELECT 1;"))
        .hasMessageContainingAll("line 2", "line 3");
  }

  @Test
  void aWhenReachesToTheNextOneOrTheStatement() {
    assertBroken(
            run(
                "--@ measure m~--@ when false~--@ shows Sort~--@ shows Hash~--@ when m.rows = 1~--@ shows Limit~SELECT 1;"))
        .hasMessageContaining("line 6")
        .hasMessageNotContaining("line 4");
    assertBroken(
            run(
                "--@ measure m~--@ when false~--@ shows Sort~SELECT 1;~--@ measure n~--@ shows Sort~SELECT 1;"))
        .hasMessageContaining("line 6");
  }

  @Test
  void rowsAreComparedAsTheyWereWhenMeasured() {
    String story =
        "CREATE TABLE x AS VALUES (1), (1), (NULL);~--@ measure one~TABLE x;~%s~--@ measure other~--@ same-rows one other~%s;";

    assertHolds(run(story.formatted("", "TABLE x ORDER BY 1 DESC")));
    assertBroken(run(story.formatted("", "SELECT DISTINCT * FROM x")))
        .hasMessageContaining("of the row ('1'), one gives 2 and other 1");
    assertBroken(run(story.formatted("UPDATE x SET column1 = 2;", "TABLE x")));
    assertMistake(run(story.formatted("", "DELETE FROM x RETURNING *")), 6, "changes the database");
  }

  @ParameterizedTest
  @CsvSource({
    "m.rows, linear, flat",
    "m.rows * m.rows, quadratic, linear",
    "ln(m.rows), flat, linear"
  })
  void aRateOfGrowth(String figure, String rate, String other) {
    String story =
        "--@ vary n 100 1000 10000~--@ measure m~--@ growth "
            + figure
            + " is %s~SELECT generate_series(1, :n);";

    assertHolds(run(story.formatted(rate)));
    assertBroken(run(story.formatted(other))).hasMessageContainingAll("line 3", "at n=10000");
  }

  @Test
  void aRateMustHoldBetweenTheEndsToo() {
    assertBroken(
            run(
                "--@ vary n 10 100 1000~--@ measure m~--@ growth m.rows is linear~SELECT generate_series(1, CASE :n WHEN 100 THEN 10 ELSE :n END);"))
        .hasMessageContaining("power of 0.00 to 2.00");
  }

  @Test
  void norDoesASpikeBetweenCloseValuesPass() {
    assertBroken(
        run(
            "--@ vary n 1 2 4~--@ measure m~--@ growth m.rows is flat~SELECT generate_series(1, CASE :n WHEN 2 THEN 99 ELSE 10 END);"));
  }

  @Test
  void aCrossoverByBuffers() {
    String story =
        "--@ vary n 1 3 500~"
            + TABLE
            + "SET enable_bitmapscan = off;~SET enable_seqscan = off;~--@ measure index~SELECT * FROM t WHERE a < :n;~--@ measure seq~--@ crossover %s by buffers~SELECT * FROM t WHERE a + 0 < :n;";

    assertThat(assertHolds(run(story.formatted("index seq"))).test().facts())
        .extracting(fact -> fact.name() + " " + fact.measured())
        .contains(
            "index against seq, by buffers: last win 3",
            "index against seq, by buffers: first loss 500");
    assertBroken(run(story.formatted("seq index"))).hasMessageContaining("line 11");
  }

  @Test
  void aPublishedFigureStandsBesideTheMeasuredOne() {
    assertThat(
            assertHolds(run("--@ measure m~--@ published rows 7~--@ shows Result~SELECT 1;"))
                .test()
                .facts())
        .contains(new Fact("m: rows", "7", "1", "rows", Verdict.REPORTED, ""));
  }

  @Test
  void aCacheStateIsProvedOrTheStoryIsSkipped() {
    String story = TABLE + "--@ measure m~--@ evict t %s~--@ shows Buffers: shared read=163~%s;";
    if (!TestServer.get().has(Capability.EVICTION)) {
      assertThat(run(story.formatted("pg", "TABLE t")).test().outcome().verdict())
          .isEqualTo(Verdict.SKIPPED);
      return;
    }

    assertThat(assertHolds(run(story.formatted("pg", "TABLE t"))).evidence().files())
        .containsKey("cache_proofs.csv");
    assertBroken(run(story.formatted("off", "TABLE t")));
    assertMistake(run(story.formatted("pg", "SELECT 1")), 6, "never touched");
    assertMistake(run(story.formatted("pg", "DELETE FROM t")), 6, "would not stay");
  }

  @Test
  void aTableThatEndsInUnwrittenPagesCanBeProvedCold() {
    TestServer.get().require(Capability.EVICTION);

    assertHolds(
        run(
            """
      SET max_parallel_workers_per_gather = 0;
      CREATE TABLE x AS SELECT g, repeat('x', 100) FROM generate_series(1, 20000) g;
      --@ measure m
      --@ evict x os
      --@ expect m.buffers > (SELECT max((ctid::text::point)[0]) + 1 FROM x)
      SELECT count(*) FROM x;
      """));
  }

  @Test
  void withoutAutoExplainOnlyTheTextOfAnExecutionIsMissing() {
    try (SharedServer shared = new SharedServer().marked();
        PostgresServer server = ServerSpec.external(shared.url()).start()) {
      assertHolds(
          run(
              TABLE
                  + "--@ measure m~--@ shows Index Cond: (id = 42)~--@ lacks Seq Scan~--@ expect m.rows = 1"
                  + LOOKUP,
              server));
      assertMistake(
          run(TABLE + "--@ measure m~--@ lacks Rows Removed~SELECT * FROM t WHERE b = 1;", server),
          6,
          "cannot load auto_explain");
      assertThat(shared.databases()).containsExactly(shared.role);
    }
  }
}
