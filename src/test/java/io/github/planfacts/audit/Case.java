package io.github.planfacts.audit;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A folder with a small database, a slow statement, and its cheap form. */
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
