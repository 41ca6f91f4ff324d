package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.measure.builds.ScriptResult;
import io.github.planfacts.story.Workload;
import io.github.planfacts.support.OnWorkloads;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test skips without pgbench. */
class PgbenchTest extends OnWorkloads {
  @BeforeEach
  void requirePgbench() {
    builds.pgbench();
  }

  private void run(String setUp, Pgbench script, Consumer<PgbenchComparison> claims) {
    quickly(
        () ->
            Workload.of(file("setup.sql", setUp))
                .with(script)
                .compare(builds, query -> {}, claims));
  }

  @Test
  void aScriptAsPeopleSaveItGivesThroughputAndLatencies() {
    Path script =
        file(
            "sleep@2.sql",
            "\uFEFF\\set one :unit\r~SELECT pg_sleep(:one * current_setting('my.pause')::float * length(current_setting('my.side')) ^ 10 / 8 ^ 10);\r~");

    run(
        "ALTER DATABASE :\"DBNAME\" SET my.pause = 0.01;",
        Pgbench.of(script).clients(2).transactions(3).define("unit", "1").protocol("extended"),
        run -> {
          run.throughput();
          ScriptResult result = run.soFar();
          // The baseline sleeps for 10 ms, and the candidate for 32.
          assertThat(result.median().samples().candidate().min()).isGreaterThan(32);
          assertThat(result.p99().samples().baseline().min())
              .isGreaterThanOrEqualTo(result.median().samples().baseline().min())
              .isGreaterThan(10);
          assertThat(result.perTransaction().change().asRates(1_000).first())
              .isLessThan(2 * 1_000 / 32.0);
          assertThat(result.fewestTransactions()).isEqualTo(6);
          assertThat(result.isOnCopies()).isFalse();
        });

    assertThat(builds.toString())
        .containsPattern(
            "pgbench: sleep@2.sql, 2 clients\n.*\ntps .*\n\\(A/A\\).*\nmedian, ms .*\n.*\np99, ms ");
    assertThat(flowedTable()).contains("--client=2", "--transactions=3", "\\set one :unit");
  }

  @Test
  void everyRunThatWritesFindsTheDatabaseAsTheSetUpLeftIt() {
    run(
        "CREATE TABLE t (id int PRIMARY KEY);",
        Pgbench.of(file("unique.sql", "INSERT INTO t VALUES (1);")).transactions(1),
        run -> assertThat(run.soFar().isOnCopies()).isTrue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT * FROM missing;                                           | relation
      \\set x nonsense(1)                                              | nonsense
      -- Nothing.                                                      | empty
      SELECT 1 / length(ltrim(current_setting('my.side'), 'candidte')); | on the candidate
      \\if random(0, 1)~DO 'BEGIN RAISE SQLSTATE ''40001''; END';~\\endif | bad.sql, 1 client
      """)
  void aScriptThatFailsIsAnError(String script, String message) {
    assertThatThrownBy(
            () -> run("", Pgbench.of(file("bad.sql", script)).transactions(20), run -> {}))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }

  @Test
  void badInputNamesItsRemedy() {
    assertThatThrownBy(() -> Pgbench.of(folder.resolve("none.sql")))
        .hasMessageContaining("no pgbench script at");
    assertThatThrownBy(() -> Pgbench.of(file("a.sql", "")).clients(0))
        .hasMessageContaining("from 1 to");
    assertThatThrownBy(() -> Pgbench.of(file("a.sql", "")).protocol("fast"))
        .hasMessageContaining("simple, extended or prepared");
  }
}
