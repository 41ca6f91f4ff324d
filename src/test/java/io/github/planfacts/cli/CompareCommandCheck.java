package io.github.planfacts.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.Drawn;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command compare of planfacts-cli.jar. */
class CompareCommandCheck {
  private static final String SET_UP = "CREATE TABLE t (id int);\n";
  private static final String INSERT = "INSERT INTO t VALUES (1);\n";
  private static final String SLOW_COMMITS =
      " --baseline 18 --candidate 18 --candidate-set commit_delay=100000 --candidate-set commit_siblings=0 --out out";
  private static final Pattern ROW =
      Pattern.compile("(?m) ([\\d.,]+) +([\\d.,]+) +([-+][\\d.]+)% +[-+>]");

  @TempDir Path folder;

  private String assertEnds(int code, String arguments) {
    return Jar.assertEnds(code, folder, arguments.split(" "));
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  /** It fits a mail, and each change follows from the two figures before it. */
  private String table() throws IOException {
    String table = Files.readString(folder.resolve("out/builds.txt"));
    assertThat(table.lines()).allMatch(line -> line.length() <= 72);
    assertThat(ROW.matcher(table).results())
        .isNotEmpty()
        .allSatisfy(
            row ->
                assertThat(number(row.group(2)) / number(row.group(1)))
                    .as(row.group())
                    .isCloseTo(
                        1 + number(row.group(3)) / 100,
                        within(0.0006 + 0.0015 * number(row.group(2)) / number(row.group(1)))));
    return table;
  }

  private static double number(String text) {
    return Double.parseDouble(text.replace(",", ""));
  }

  @Test
  void slowCommitsFailAsAStory() throws IOException {
    write("story.sql", SET_UP + "--@ measure insert\n" + INSERT);

    assertThat(assertEnds(1, "-Dplanfacts.instructions=off compare story.sql" + SLOW_COMMITS))
        .contains("[insert: candidate against baseline] Expected");

    Matcher row = Pattern.compile("\ninsert\\s+(\\S+) +(\\S+) .* slower\n").matcher(table());
    assertThat(row.find()).as(table()).isTrue();
    assertThat(table())
        .startsWith("The candidate fails on insert: time.")
        .containsPattern("commit_delay +0 +100000")
        .contains(SET_UP, INSERT);
    assertThat(folder.resolve("out/facts.csv"))
        .content()
        .containsPattern(
            "insert: candidate's time,.*," + Text.plain(number(row.group(2))) + ",ms,reported")
        .containsPattern("insert: candidate against baseline: speed-up,.*,broken");
  }

  @Test
  void plansThatDifferAreDrawnSideBySide() throws IOException {
    write(
        "story.sql",
        "CREATE TABLE t AS SELECT generate_series(1, 9000) AS id;\nCREATE INDEX t_id ON t (id);\nANALYZE t;\n--@ measure all\nSELECT * FROM t;\n--@ measure one\nSELECT * FROM t WHERE id = 1;\n");
    String output =
        assertEnds(
            1,
            "-Dplanfacts.instructions=off -Dplanfacts.timings=off compare story.sql --baseline 18 --candidate 18 --candidate-set enable_indexscan=off --out out");
    Path change = folder.resolve("out/story/changes/01_one_baseline_against_candidate.svg");

    assertThat(output).containsOnlyOnce("side by side").contains("side by side: " + change);
    assertThat(Drawn.boxes(change))
        .anyMatch(box -> box.startsWith("[broken] candidate"))
        .anyMatch(box -> box.startsWith("≠ Bitmap Heap Scan on t"));
  }

  @Test
  void andAsAPgbenchScript() throws IOException {
    Client.require("pgbench", "14");
    write("setup.sql", SET_UP);
    write("insert.sql", INSERT);

    assertEnds(1, "compare setup.sql --pgbench insert.sql" + SLOW_COMMITS);

    assertThat(table())
        .containsPattern("\ntps .* slower\n")
        .contains("\nmedian, ms ", "\np99, ms ", "--- insert.sql ---\n" + INSERT);
  }

  @Test
  void theTableOfTwoVersionsIsEnoughToRepeatIt() throws IOException {
    write(
        "my story.sql",
        "CREATE TABLE t AS SELECT g AS id, now() FROM generate_series(1, 40000) g;\nANALYZE t;\n--@ measure latest\nEXPLAIN (ANALYZE, MEMORY, SERIALIZE) SELECT now FROM t LIMIT 1;\n");

    Jar.assertEnds(
        0,
        folder,
        "-Dplanfacts.reps=3",
        "-Dplanfacts.instructions=off",
        "compare",
        "--out",
        "out",
        "my story.sql",
        "--baseline",
        "17",
        "--candidate",
        "18");

    assertThat(table())
        .containsPattern("\ndata_checksums +off +on\n")
        .containsPattern("\neffective_io_concurrency +1 +16\n")
        .containsPattern("\nmachine: +\\S")
        .contains(
            "io_method=worker",
            "\n(planning kB) ",
            "\n(output kB) ",
            "\nplanning, ms ",
            "CFLAGS",
            "ANALYZE t;");
    assertThat(table().replace("\\\n  ", ""))
        .contains(
            "java -Dplanfacts.instructions=off -Dplanfacts.reps=3 -jar planfacts-cli.jar compare 'my story.sql' --baseline 17 --candidate 18\n");
  }

  @Test
  void aSeedThatMeansSomethingElseIn14IsNoDifference() throws IOException {
    write(
        "story.sql",
        "SELECT setseed(0.1);\nCREATE TABLE t AS SELECT random() FROM generate_series(1, 5000);\n--@ measure drawn\nSELECT max(random) FROM t;\n");

    assertThat(
            assertEnds(
                0,
                "-Dplanfacts.timings=off -Dplanfacts.instructions=off compare story.sql --baseline 14 --candidate 18 --out out"))
        .containsPattern("\ndrawn +(\\d+) +\\1 +same +same\n");
  }

  @Test
  void aDeferredTriggersInstructionsCountAndNoFileHasAPassword() throws IOException {
    assumeTrue(Command.onPath("valgrind").isPresent(), "This needs valgrind.");
    write(
        "story.sql",
        """
        CREATE TABLE t (id int);
        CREATE FUNCTION work() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN PERFORM generate_series(1, current_setting('my.rows')::int); RETURN NULL; END$$;
        CREATE CONSTRAINT TRIGGER work AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION work();
        --@ measure deferred
        INSERT INTO t VALUES (1);
        """);

    assertEnds(
        1,
        "-Dplanfacts.timings=off compare story.sql --baseline 18 --candidate 18 --baseline-set my.rows=1 --candidate-set my.rows=1000 --candidate-set my.password=s3cret --out out");

    assertThat(folder.resolve("out/facts.csv"))
        .content()
        .containsPattern("deferred: candidate's instructions,.*,broken");
    try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
      assertThat(files.filter(Files::isRegularFile))
          .allSatisfy(file -> assertThat(file).content().doesNotContain("s3cret"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2   | none.sql --baseline 18 --candidate 18                          | There is no file
      2   | story.sql --baseline 18 --candidate /opt/pg                    | installation:/opt/pg
      2   | story.sql --candidate 18                                       | --baseline 18
      2   | story.sql --baseline 18 --candidate 18 --clients 4             | Add --pgbench
      2   | story.sql --baseline 18 --candidate 18 --candidate-set jit     | name=value
      2   | story.sql --baseline 18 --candidate 18 --candidate-set jot=off | --candidate-set
      2   | story.sql --baseline 18 --candidate 18 --candidate-set timezone=Asia/Tokyo | a value of their own
      125 | story.sql --baseline 18 --candidate installation:.             | not a PostgreSQL installation
      """)
  void aMistakeHasItsCodeAndItsRemedy(int code, String arguments, String message)
      throws IOException {
    write("story.sql", "--@ measure one\nSELECT 1;\n");

    assertThat(assertEnds(code, "compare --out out " + arguments)).contains(message);
  }

  @Test
  void withoutPgbenchItSaysHowToGetOne() throws IOException {
    write("one.sql", "SELECT 1;\n");
    WorkArea.permit(folder, "rwxr-xr-x"); // The server may run as another user.
    Path programs = WorkArea.createOpen(folder.resolve("bin"));
    try (DirectoryStream<Path> all =
        Files.newDirectoryStream(Path.of("/usr/bin"), program -> !program.endsWith("pgbench"))) {
      for (Path program : all) {
        Files.createSymbolicLink(programs.resolve(program.getFileName()), program);
      }
    }
    ProcessBuilder command =
        Jar.command(
            folder,
            "compare one.sql --pgbench one.sql --baseline 18 --candidate 18 --out out".split(" "));
    command.environment().put("PATH", programs + ":/usr/sbin");

    Command.Result result = Command.run(command, Duration.ofMinutes(5));

    assertThat(result.exitCode()).as(result.output()).isEqualTo(2);
    assertThat(result.output()).contains("apt install postgresql", "-Dplanfacts.pgbench");
  }
}
