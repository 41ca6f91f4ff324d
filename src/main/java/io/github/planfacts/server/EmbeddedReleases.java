package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.report.run.TestSignals;
import java.util.stream.Stream;

/** Which releases of the embedded binaries are published for which platform. */
final class EmbeddedReleases {
  private static final String COMPLETE = "linux-amd64";
  private static final String NEWEST = Versions.exact("19");

  private EmbeddedReleases() {}

  /** The release to run for a pinned one, which is an earlier one where the platform lags. */
  static String standingFor(String version, String platform) {
    if (platform.equals(COMPLETE) || platform.equals("linux-arm64v8")) {
      return version;
    }
    return switch (version) {
      case "14.25" -> platform.equals("darwin-arm64v8") ? "14.23" : "14.22";
      case "15.20" -> "15.19";
      case "17.12" -> "17.11";
      default -> version;
    };
  }

  static boolean isUnpublished(String version, String platform) {
    return version.equals(NEWEST) && !platform.equals(COMPLETE);
  }

  /**
   * A story that asks for such a release is skipped. If the user has asked for it, the run would
   * then pass without testing anything, so that is an error.
   */
  static RuntimeException unpublished(MavenArtifact binaries, Configuration configuration) {
    String message =
        "%s has not been published. Start Docker, or install that PostgreSQL and use -Dplanfacts.server=installation:DIR. If it exists by now, add it as a test dependency."
            .formatted(binaries);
    return Stream.of(Setting.VERSION, Setting.BASELINE, Setting.CANDIDATE)
            .anyMatch(setting -> configuration.value(setting).isPresent())
        ? new SetupException(message)
        : TestSignals.skip(message);
  }
}
