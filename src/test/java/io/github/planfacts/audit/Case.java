package io.github.planfacts.audit;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * A folder with a small database ({@code setup.sql}), a slow statement ({@code bad.sql}), and its
 * cheap form ({@code good.sql}, after any {@code fix.sql}). The SQL is ours. In {@code
 * case.properties}, {@code report} credits the GitHub issue that told of this kind of slowness, and
 * {@code session} holds statements to run first.
 */
record Case(Path folder, Properties properties) {
  static List<Case> in(Path parent) throws IOException {
    try (Stream<Path> folders = Files.list(parent)) {
      return folders
          .filter(folder -> Files.exists(folder.resolve("case.properties")))
          .sorted()
          .map(Case::read)
          .toList();
    }
  }

  private static Case read(Path folder) {
    Properties properties = new Properties();
    Uncheck.run(
        () ->
            properties.load(new StringReader(Files.readString(folder.resolve("case.properties")))));
    return new Case(folder, properties);
  }

  Optional<String> text(String file) {
    return Optional.of(folder.resolve(file))
        .filter(Files::exists)
        .map(path -> Uncheck.get(() -> Files.readString(path)));
  }

  Sql sql(String file) {
    return Sql.of(SqlText.withoutPlaceholders(text(file).orElseThrow()));
  }

  /** Its cause is how the values are spread, which neither a schema nor ten rows show. */
  boolean isMissedAtAssumedSizes() {
    return "missed".equals(properties.getProperty("atAssumedSizes"));
  }

  /**
   * Whether the tests' version of the server has learnt to plan the slow form like the cheap one.
   */
  boolean isPlannedWell() {
    String from = properties.getProperty("plannedWellFrom");
    return from != null
        && Integer.parseInt(TestServer.VERSION.replaceFirst("\\D.*", "")) >= Integer.parseInt(from);
  }

  /** Its cause, and the other fair names for that. */
  List<String> causes() {
    return List.of(
        (properties.getProperty("cause") + "," + properties.getProperty("alsoRight", ""))
            .split(",", -1));
  }

  /** With its schema. */
  String table() {
    String table = properties.getProperty("table");
    return table.contains(".") ? table : "public." + table;
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
