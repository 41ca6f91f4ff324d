package io.github.planfacts.server;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestSignals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Which releases of the embedded binaries are published for which platform. */
@Internal
public final class EmbeddedReleases {
  private static final String COMPLETE = "linux-amd64";
  private static final String NEWEST = Versions.exact(String.valueOf(Versions.NEWEST));

  private static final Pattern LISTED = Pattern.compile("<version>(\\d+\\.\\d+)\\.0</version>");
  private static final Duration LIST_KEPT_FOR = Duration.ofDays(1);

  private EmbeddedReleases() {}

  /** The releases that a repository has for this platform, such as {@code 16.9}. */
  public static List<String> published(String repository, Configuration configuration)
      throws IOException {
    WorkArea area = WorkArea.open(configuration);
    String platform = Platform.current();
    Path list =
        area.directory()
            .resolve(
                "releases-"
                    + platform
                    + "-"
                    + DigestUtils.sha256Hex(repository).substring(0, 8)
                    + ".xml");
    return area.exclusively(
        () -> {
          if (!Files.exists(list)
              || Files.getLastModifiedTime(list)
                  .toInstant()
                  .plus(LIST_KEPT_FOR)
                  .isBefore(Instant.now())) {
            renew(
                list, new MavenRepository(repository), EmbeddedBinaries.artifact(platform, NEWEST));
          }
          return LISTED
              .matcher(Command.read(list))
              .results()
              .map(version -> version.group(1))
              .toList();
        });
  }

  /** Without a network, the last list still serves for the binaries that are unpacked. */
  private static void renew(Path list, MavenRepository repository, MavenArtifact artifact)
      throws IOException {
    Path download = list.resolveSibling("download.xml");
    try {
      repository.fetchVersions(artifact, download);
      Files.move(download, list, StandardCopyOption.REPLACE_EXISTING);
    } catch (SetupException e) {
      if (!Files.exists(list)) {
        throw e;
      }
      Progress.say("The list of releases could not be renewed, so it may lack the newest.");
    }
  }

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
