package io.github.planfacts.versions;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Fact by version, from each version's facts.csv, with the differences first. */
final class VersionTable {
  private static final double NOTABLE = 1.05;
  private static final String NOT_RUN = "-";

  /** What hangs on the moment of a crash, or on ANALYZE's sample. */
  private static final Pattern CHANCE =
      Pattern.compile(
          "crash \\d+: kept|commits lost|.*: switches to .*|same shape.*|cost within .*");

  enum Kind {
    DIFFERS("Differences"),
    SLIGHTLY("Differences under 5%"),
    BY_CHANCE("Varying from run to run, whatever the version"),
    SAME("The same wherever measured"),
    ALONE("Measured on one version");

    final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  private final List<String> versions = new ArrayList<>();
  private final Map<Key, Map<String, Cell>> facts = new LinkedHashMap<>();

  /** A story can record one name more than once. */
  private record Key(String story, String fact, String unit, int occurrence) {
    String name() {
      return fact
          + (occurrence > 1 ? " (" + occurrence + ")" : "")
          + (fact.endsWith(unit) ? "" : ", " + unit);
    }
  }

  private record Cell(String measured, String verdict) {
    boolean failed() {
      return verdict.equals("broken") || verdict.equals("inconclusive");
    }

    @Override
    public String toString() {
      return failed() ? (measured + " " + verdict).strip() : measured;
    }
  }

  void add(String version, Path factsFile) throws IOException {
    versions.add(version);
    Map<List<String>, Integer> seen = new HashMap<>();
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser rows = CSVParser.parse(factsFile, StandardCharsets.UTF_8, format)) {
      for (CSVRecord row : rows) {
        Cell cell = new Cell(row.get("measured"), row.get("verdict"));
        if (cell.failed() || !cell.measured().isEmpty()) {
          List<String> name = List.of(row.get("story"), row.get("fact"), row.get("unit"));
          Key key =
              new Key(name.get(0), name.get(1), name.get(2), seen.merge(name, 1, Integer::sum));
          facts.computeIfAbsent(key, unseen -> new HashMap<>()).put(version, cell);
        }
      }
    }
  }

  private static Kind kind(Key key, Map<String, Cell> cells) {
    List<String> values = cells.values().stream().map(Cell::measured).distinct().toList();
    if (cells.values().stream().anyMatch(Cell::failed)) {
      return Kind.DIFFERS;
    } else if (CHANCE.matcher(key.fact()).matches()) {
      return Kind.BY_CHANCE;
    } else if (values.size() == 1) {
      return cells.size() == 1 ? Kind.ALONE : Kind.SAME;
    } else if (!values.stream().allMatch(value -> value.matches("\\d+(\\.\\d+)?"))) {
      return Kind.DIFFERS;
    }
    DoubleSummaryStatistics range =
        values.stream().mapToDouble(Double::parseDouble).summaryStatistics();
    return range.getMax() >= range.getMin() * NOTABLE ? Kind.DIFFERS : Kind.SLIGHTLY;
  }

  private Stream<List<String>> rows(Kind kind) {
    return facts.entrySet().stream()
        .filter(fact -> kind(fact.getKey(), fact.getValue()) == kind)
        .sorted(Comparator.comparing(fact -> fact.getKey().story()))
        .map(
            fact ->
                Stream.concat(
                        Stream.of(fact.getKey().story(), fact.getKey().name()),
                        versions.stream()
                            .map(
                                version -> Objects.toString(fact.getValue().get(version), NOT_RUN)))
                    .toList());
  }

  private List<String> header() {
    return Stream.concat(Stream.of("Story", "Fact"), versions.stream()).toList();
  }

  /** The settings are those that the runs were given, if any. */
  String markdown(String settings) {
    StringBuilder text = new StringBuilder("# Fact by version\n");
    text.append(settings.isEmpty() ? "" : "\nWith " + escaped(settings) + ".\n");
    for (Kind kind : Kind.values()) {
      text.append("\n## %s (%s)\n\n".formatted(kind.title, rows(kind).count()));
      text.append(line(header())).append("|---".repeat(header().size())).append("|\n");
      rows(kind).map(VersionTable::line).forEach(text::append);
    }
    return text.toString();
  }

  private static String line(List<String> cells) {
    return cells.stream()
        .map(VersionTable::escaped)
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static String escaped(String text) {
    return text.replaceAll("\\s+", " ").replaceAll("[|<*`\\\\]", "\\\\$0");
  }
}
