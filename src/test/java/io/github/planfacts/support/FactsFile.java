package io.github.planfacts.support;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads facts.csv back. */
public final class FactsFile {
  private FactsFile() {}

  /** Each row as the named columns, joined by bars. */
  public static List<String> rows(Path results, String... columns) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser rows =
        CSVParser.parse(results.resolve("facts.csv"), StandardCharsets.UTF_8, format)) {
      return rows.stream().map(row -> joined(row, columns)).toList();
    }
  }

  private static String joined(CSVRecord row, String... columns) {
    return String.join("|", List.of(columns).stream().map(row::get).toList());
  }
}
