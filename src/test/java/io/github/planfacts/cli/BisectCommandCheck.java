package io.github.planfacts.cli;

import static io.github.planfacts.cli.Jar.assertEnds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.Drawn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These fetch a dozen releases. */
class BisectCommandCheck {
  private static final String RELEASES =
      Path.of("src/test/stories/releases").toAbsolutePath() + "/";

  @TempDir Path folder;

  private String bisect(String script, String... range) {
    return assertEnds(
        0,
        folder,
        Stream.concat(Stream.of("bisect", script, "--out", "."), Stream.of(range))
            .toArray(String[]::new));
  }

  private List<String> changes() throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve("changes.csv"));
    assertThat(lines.get(0)).isEqualTo("measure,before,after,what,detail,untried_between");
    return lines.stream()
        .skip(1)
        .map(line -> line.replaceFirst(",(nodes|conditions|buffers),.*,", ",$1,"))
        .toList();
  }

  private String script(String text) throws IOException {
    return Files.writeString(folder.resolve("script.sql"), text).toString();
  }

  @Test
  void aPlainExplainFindsAChangeOfNodesOrBuffersButNotOfWording() throws IOException {
    bisect(
        script(
            """
        CREATE TABLE t AS SELECT g % 10 AS a, g / 10 AS b, repeat('x', 100) AS c FROM generate_series(1, 30000) g;
        CREATE INDEX ON t (a, b);
        VACUUM ANALYZE t;
        EXPLAIN SELECT * FROM t WHERE b = 42;
        EXPLAIN ANALYZE SELECT a FROM t WHERE b = 42;
        EXPLAIN SELECT * FROM (SELECT row_number() OVER (ORDER BY a) AS n FROM t) w WHERE n <= 10;
        """),
        "--from",
        "17.12",
        "--to",
        "18.0");

    assertThat(changes()).containsExactly("line 4,17.12,18.0,nodes,", "line 5,17.12,18.0,buffers,");
    assertThat(Drawn.boxes(folder.resolve("changes/01_line_4_17_12_against_18_0.svg")))
        .anyMatch(box -> box.startsWith("≠ Bitmap Heap Scan on t | estimated"));
    assertThat(Drawn.boxes(folder.resolve("changes/02_line_5_17_12_against_18_0.svg")))
        .filteredOn(box -> box.matches("Index Only Scan .* ≠ \\d+ buffers.*"))
        .hasSize(2);
  }

  @Test
  void aBackPatchedChangeIsFoundInEachBranchAndNotBetweenThem() throws IOException {
    bisect(RELEASES + "minor-bitmap-skip-fetch.sql", "--from", "16.8", "--to", "18.0");

    assertThat(changes())
        .containsExactly("counted,16.8,16.9,buffers,", "counted,17.4,17.5,buffers,");
  }

  /** Where the machine lacks the default locale, 14 has another than the later versions. */
  @Test
  void aSpillIsAChangeAndALocaleIsNone() throws IOException {
    String script =
        script(
            """
      SET enable_mergejoin = off;
      EXPLAIN ANALYZE SELECT count(*) FROM (SELECT generate_series(1, 120000) g) a JOIN (SELECT generate_series(1, 120000) g) b USING (g);
      CREATE TABLE t AS SELECT CASE WHEN g % 1000 = 0 THEN 'apple' ELSE 'Zebra' END AS s FROM generate_series(1, 30000) g;
      CREATE INDEX ON t (s);
      VACUUM ANALYZE t;
      EXPLAIN SELECT * FROM t WHERE s < 'b';
      """);

    assertThat(bisect(script, "--from", "14.25", "--to", "15.1"))
        .contains("to 0 temporary blocks written", "no binaries of 15.0");
    assertThat(changes()).containsExactly("line 2,14.25,15.1,buffers,15.0");
  }

  @Test
  void aChangeMayComeAndGo() throws IOException {
    bisect(RELEASES + "minor-parallel-right-semi.sql", "--from", "17.12", "--to", "18.1");

    assertThat(changes()).contains("found,17.12,18.0,nodes,", "found,18.0,18.1,nodes,");
  }

  @Test
  void everyReleaseShowsAChangeThatIsUndoneAndAGapIsTold() throws IOException {
    String script =
        script(
            "SELECT :SERVER_VERSION_NUM = 170004 AS odd \\gset\n--@ measure m\n\\if :odd\nVALUES (1), (2);\n\\else\nSELECT 1;\n\\endif\n");

    assertThat(bisect(script, "--from", "17.2", "--to", "17.5", "--every"))
        .contains("not neighbours. There are no binaries of 17.3");
    assertThat(changes()).containsExactly("m,17.2,17.4,nodes,17.3", "m,17.4,17.5,nodes,");
  }

  /** ANALYZE samples 300 rows, and half the samples miss the rare ones, which changes the join. */
  @Test
  void analyzesSampleIsNoChange() throws IOException {
    String script =
        script(
            """
        SET default_statistics_target = 1;
        CREATE TABLE t AS SELECT g % 433 = 0 AS rare FROM generate_series(1, 20000) g;
        """
                + "ANALYZE t;\nEXPLAIN SELECT * FROM t x JOIN t y ON x.ctid::text = y.ctid::text WHERE x.rare AND y.rare;\n"
                    .repeat(12));

    assertThat(bisect(script, "--from", "17.12", "--to", "18.1"))
        .contains("varies from run to run");
    assertThat(changes()).isEmpty();
  }

  @Test
  void aScriptThatCannotRunAnywhereIsWrong() throws IOException {
    assertThat(
            assertEnds(
                2,
                folder,
                "bisect",
                script("EXPLAIN SELECT 1; EXPLAIN TABLE nothing;"),
                "--from",
                "17.12",
                "--to",
                "18.0"))
        .contains("script.sql, line 1", "does not exist");
    assertThat(assertEnds(2, folder, "bisect", script("SELECT 1;"))).contains("no plan to compare");
  }
}
