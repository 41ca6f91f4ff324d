package io.github.planfacts.suite.judging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AcceptedFileTest {
  private static final Entry ENTRY = new Entry("n-plus-one", "public.\"a b\"", "select ?", "A.b");

  @TempDir Path folder;

  private AcceptedFile with(String text) throws IOException {
    return new AcceptedFile(Files.writeString(folder.resolve("accepted.txt"), text));
  }

  /** Files of this format are in users' repositories, so it has to be read for ever. */
  @Test
  void theFirstFormatIsReadWithCrlfAndABomAndWrittenWithItsComments() throws IOException {
    AcceptedFile file =
        with(
            (char) 0xFEFF
                + """
                planfacts accepted findings 1
                # Ask before you add one.

                n-plus-one on public."a b"
                  statement: select ?
                  in: A.b
                  reason: It runs
                    once a night.
                """
                    .replace("\n", "\r\n"));

    file.write(file.read());

    assertThat(file.read().firstFormat()).isEqualTo(Map.of(ENTRY, "It runs once a night."));
    assertThat(file.path()).content().contains("# Ask before you add one.");
  }

  /** Git's own merge, with the markers deleted, of lists that two branches have added to. */
  @Test
  void keepingBothSidesOfAConflictKeepsEveryEntry() throws Exception {
    Random random = new Random(21);
    for (int round = 0; round < 150; round++) {
      Accepted base = withMore(new Accepted(new TreeMap<>(), new TreeMap<>()), random);
      Map<String, Accepted> sides =
          Map.of("base", base, "ours", withMore(base, random), "theirs", withMore(base, random));
      for (Map.Entry<String, Accepted> side : sides.entrySet()) {
        new AcceptedFile(folder.resolve(side.getKey())).write(side.getValue());
      }
      Process git =
          new ProcessBuilder("git", "merge-file", "-p", "ours", "base", "theirs")
              .directory(folder.toFile())
              .start();
      String merged = new String(git.getInputStream().readAllBytes(), UTF_8);
      Map<Entry, String> both = new TreeMap<>(sides.get("ours").entries());
      both.putAll(sides.get("theirs").entries());

      assertThat(with(merged.replaceAll("(?m)^[<=>]{7}.*\n", "")).read().entries())
          .as(merged)
          .isEqualTo(both);
    }
  }

  /** Both sides share the first line of an entry in the one conflict, and its end in the other. */
  @Test
  void bothSidesOfAConflictInTheFirstFormatAreKeptToo() throws IOException {
    AcceptedFile file =
        with(
            """
            planfacts accepted findings 1

            missing-index on t
              statement: a
              reason: Ours.
              statement: b
              reason: Theirs.

            n-plus-one on t
              statement: c
            n-plus-one on u
              statement: d
              in: A.b
              reason: Both.
            """);

    assertThat(file.read().firstFormat())
        .isEqualTo(
            Map.of(
                new Entry("missing-index", "t", "a", ""), "Ours.",
                new Entry("missing-index", "t", "b", ""), "Theirs.",
                new Entry("n-plus-one", "t", "c", "A.b"), "Both.",
                new Entry("n-plus-one", "u", "d", "A.b"), "Both."));
  }

  private static Accepted withMore(Accepted before, Random random) {
    Accepted after = before.without(List.of());
    for (int left = random.nextInt(1, 4); left > 0; left--) {
      int statement = random.nextInt(8);
      boolean isLoop = random.nextInt(4) == 0;
      Entry entry =
          new Entry(
              isLoop ? "n-plus-one" : "missing-index",
              "t" + random.nextInt(3),
              "select " + statement,
              isLoop ? "A.m" + random.nextInt(2) : "");
      after.entries().put(entry, statement < 3 ? "Reason for " + entry : "");
    }
    return after;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          planfacts accepted findings 3                                   | line 1: This format is of a later planfacts
          cause,table                                                     | line 1: The file has to begin with
          planfacts accepted findings 1/<<<<<<< HEAD                      | line 2: A merge has left a conflict
          <<<<<<< HEAD/planfacts accepted findings 2                      | line 1: A merge has left a conflict
          planfacts accepted findings 2/x on t/<<<<<<< HEAD/  statement: s | line 3: A merge has left a conflict
          planfacts accepted findings 1/x on t/  reason: cut off          | line 2: This entry has no 'statement:'
          planfacts accepted findings 1/x on t/  statement: s/  reson: r  | line 4: Expected 'statement:'
          """)
  void aDamagedFileIsRefusedAtItsLine(String lines, String message) throws IOException {
    assertThatThrownBy(with(lines.replace('/', '\n'))::read)
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }
}
