package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.text.Passwords;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;

/** A Maven repository that is read directly, where no build tool is at hand to do it. */
record MavenRepository(String url) {
  private static final int PATIENCE_MILLIS = 30_000;

  /** Fetches the artifact's jar into the file, and checks it against its published checksum. */
  void fetch(MavenArtifact artifact, Path file) throws IOException {
    String jar = artifact.folder() + "/" + artifact.version() + "/" + artifact.fileName();
    copy(jar + ".sha1", file, artifact);
    String published = Command.read(file).strip();
    copy(jar, file, artifact);
    if (!published.startsWith(new DigestUtils("SHA-1").digestAsHex(file))) {
      throw failure(artifact, "it does not match its checksum");
    }
  }

  /** Fetches the list of all the artifact's versions, as XML. */
  void fetchVersions(MavenArtifact artifact, Path file) {
    copy(artifact.folder() + "/maven-metadata.xml", file, "the list of releases");
  }

  private void copy(String name, Path file, Object what) {
    try {
      FileUtils.copyURLToFile(
          URI.create(url.replaceFirst("/*$", "/") + name).toURL(),
          file.toFile(),
          PATIENCE_MILLIS,
          PATIENCE_MILLIS);
    } catch (FileNotFoundException e) {
      throw failure(what, "it is not published there");
    } catch (IOException | IllegalArgumentException e) {
      throw failure(what, e.toString());
    }
  }

  private SetupException failure(Object what, String why) {
    return new SetupException(
        Passwords.masked(
            "Could not get %s from %s: %s.\nCheck the version and the network. For a mirror, put -Dplanfacts.repository=URL before -jar."
                .formatted(what, url, why)));
  }
}
