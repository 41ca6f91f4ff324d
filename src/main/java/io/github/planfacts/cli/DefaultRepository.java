package io.github.planfacts.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.machine.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Where binaries come from when no build tool is there to fetch them. */
final class DefaultRepository {
  private DefaultRepository() {}

  /** The repository in the settings, or else the one that the jar was built from. */
  static String url(Configuration configuration) {
    return configuration
        .value(Setting.REPOSITORY)
        .orElseGet(
            () ->
                Uncheck.get(
                        () ->
                            IOUtils.toString(
                                DefaultRepository.class.getResource("repository.txt"), UTF_8))
                    .strip());
  }

  /** Makes that the setting, unless the user has a Maven whose settings may name a mirror. */
  static void apply() {
    Path mavenSettings = Path.of(Environment.standard("user.home"), ".m2", "settings.xml");
    if (Environment.property(Setting.REPOSITORY.property()).isEmpty()
        && !(Files.exists(mavenSettings) && Command.onPath("mvn").isPresent())) {
      System.setProperty(Setting.REPOSITORY.property(), url(Configuration.read()));
    }
  }
}
