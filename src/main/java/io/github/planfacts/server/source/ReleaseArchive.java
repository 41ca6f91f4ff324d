package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** The published source archive of a release, which is known by its checksum. */
public record ReleaseArchive(String version, String sha256) {
  private static final Map<String, String> CHECKSUMS =
      Map.of("18.6", "555610c24d53e4316da5b7d3fc25c279d96856d5e0e23ee308c328c5fa881d9f");
  private static final int PATIENCE_MILLIS = 30_000;

  public static ReleaseArchive of(String version) {
    String checksum = CHECKSUMS.get(version);
    if (checksum == null) {
      throw new SetupException(
          "planfacts knows the checksum of %s only. For %s, download the source and give it to SourceBuild.of."
              .formatted(String.join(", ", CHECKSUMS.keySet()), version));
    }
    return new ReleaseArchive(version, checksum);
  }

  /** Takes what {@code planfacts.source} names, or else downloads the archive, once. */
  public Path get(Configuration configuration) throws IOException {
    String name = "postgresql-" + version + ".tar.bz2";
    String place =
        configuration
            .value(Setting.SOURCE)
            .orElse("https://ftp.postgresql.org/pub/source/v" + version + "/" + name);
    if (!SettingValues.isUrl(place)) {
      return SettingValues.path(place);
    }
    Path archive = WorkArea.open(configuration).directory().resolve(name);
    if (!Files.exists(archive) || !Contents.digest(archive).equals(sha256)) {
      Path part = Files.createTempFile(archive.getParent(), name, ".part");
      try {
        Progress.during("Fetching " + name, () -> download(place, part));
        Files.move(part, archive, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(part);
      }
    }
    return archive;
  }

  private Path download(String url, Path file) {
    String problem;
    try {
      FileUtils.copyURLToFile(
          URI.create(url).toURL(), file.toFile(), PATIENCE_MILLIS, PATIENCE_MILLIS);
      String found = Contents.digest(file);
      if (found.equals(sha256)) {
        return file;
      }
      problem = "its SHA-256 is " + found + ", not " + sha256;
    } catch (IOException | IllegalArgumentException e) {
      problem = e.toString();
    }
    throw new SetupException(
        Passwords.masked(
            "Could not fetch the source from %s: %s.\nName an archive of PostgreSQL %s that you have, or a mirror's URL of it, with -Dplanfacts.source."
                .formatted(url, problem, version)));
  }
}
