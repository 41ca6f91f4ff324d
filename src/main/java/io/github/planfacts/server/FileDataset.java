package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.ScriptLoader;
import io.github.planfacts.server.script.Scripts;
import io.github.planfacts.server.sizes.Collation;
import io.github.planfacts.server.standin.StatisticsDump;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.sql.DataSource;

/**
 * A dataset from SQL files.
 *
 * @param versions each file's size and modification time, so that a changed file gets a new
 *     template
 */
record FileDataset(List<Path> files, List<String> versions, boolean standIn) implements Dataset {
  static Dataset of(List<Path> files, boolean standIn) {
    if (files.isEmpty()) {
      throw new SetupException(
          "Dataset.scripts needs a file. For no content, use Dataset.empty().");
    }
    return new FileDataset(
        List.copyOf(files), files.stream().map(FileDataset::version).toList(), standIn);
  }

  private static String version(Path file) {
    try {
      return Files.size(file) + " " + Files.getLastModifiedTime(file);
    } catch (IOException reportedWhenSeeded) {
      return "";
    }
  }

  /**
   * C, if the files are a dump of a database in it. Any other locale is a language's, as ours is.
   */
  Optional<String> locale() {
    return Scripts.createDatabase(files.get(0))
        .flatMap(Collation::of)
        .filter(Collation::sortsByBytes)
        .map(Collation::language);
  }

  @Override
  public void seed(DataSource database) throws SQLException {
    if (standIn) {
      StatisticsDump.load(files.get(0), database);
      return;
    }
    try (ScriptLoader loader =
        new ScriptLoader(database, new LoadNotices(false), statement -> false)) {
      loader.load(files);
    }
  }

  @Override
  public String toString() {
    return Text.brief(files.stream().map(Path::toString).collect(Collectors.joining(", ")), 120);
  }
}
