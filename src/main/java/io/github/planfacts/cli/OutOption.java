package io.github.planfacts.cli;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The folder for a command's files. */
final class OutOption {
  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description =
          "Where the files go. By default that is a folder in the work directory, which the next run reuses.")
  @Nullable Path folder;

  /**
   * The default is not the current folder, which under git bisect is the source that is compiled.
   */
  Path folder(Configuration configuration) throws IOException {
    if (folder != null) {
      return folder;
    }
    return configuration.value(Setting.RESULTS).isPresent()
        ? configuration.results()
        : WorkArea.open(configuration).directory().resolve("results");
  }
}
