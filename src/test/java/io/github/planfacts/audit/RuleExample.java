package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** One line of {@code rules/examples.txt}. */
record RuleExample(
    List<String> causes, String table, String setUp, String statement, String says, String fix) {
  static final Path FOLDER = Path.of("src/test/resources/rules");

  static List<RuleExample> all() throws IOException {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter('|')
            .setQuote('`')
            .setCommentMarker('#')
            .setIgnoreSurroundingSpaces(true)
            .get();
    try (CSVParser lines = format.parse(Files.newBufferedReader(FOLDER.resolve("examples.txt")))) {
      return lines.stream()
          .map(line -> Stream.concat(line.stream(), Stream.of("", "")).toList())
          .map(
              cells ->
                  new RuleExample(
                      List.of(cells.get(0).split(", ")),
                      cells.get(1),
                      cells.get(2),
                      cells.get(3),
                      cells.get(4),
                      cells.get(5)))
          .toList();
    }
  }

  /** That of the finding. */
  String cause() {
    return causes.get(causes.size() - 1);
  }

  boolean isHealthy() {
    return cause().equals("none");
  }

  /** The name under which its plans are saved. */
  String key() {
    return table + " | " + setUp + " | " + statement;
  }

  /**
   * Checks what the rules say before anything is tried. They blame the statistics first wherever an
   * estimate is off, and only a trial can refute that.
   */
  void assertFits(List<Diagnosis> all) {
    List<Diagnosis> diagnoses =
        all.stream()
            .filter(
                next ->
                    next.cause() != Cause.STALE_STATISTICS || cause().equals(next.cause().label()))
            .toList();
    if (isHealthy()) {
      assertThat(diagnoses).isEmpty();
      return;
    }
    assertThat(diagnoses)
        .extracting(next -> next.cause().label())
        .as("%s", diagnoses)
        .startsWith(causes.toArray(String[]::new));
    Diagnosis found = diagnoses.get(causes.size() - 1);
    assertThat(found.why() + ". " + found.advice().orElse("")).contains(says);
    if (fix.equals("rewrite")) {
      assertThat(found.advice()).isPresent();
    } else if (!fix.isEmpty()) {
      assertThat(found.candidates())
          .extracting(next -> next.sql().replace('\n', ' '))
          .contains(fix);
    }
  }

  @Override
  public String toString() {
    return cause() + " | " + key();
  }
}
