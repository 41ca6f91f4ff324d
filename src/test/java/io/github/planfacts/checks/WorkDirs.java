package io.github.planfacts.checks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** Temporary work directories that root's stand-in can reach too. */
public final class WorkDirs implements TempDirFactory {
  @Override
  public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context)
      throws IOException {
    return Files.setPosixFilePermissions(
        Files.createTempDirectory("planfacts-check"), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  public static Path area(Path workDir) {
    return workDir.resolve("planfacts-" + System.getProperty("user.name"));
  }

  /** The clusters' directories and lock files. */
  public static List<Path> clusters(Path workDir) {
    try (Stream<Path> files = Files.list(area(workDir))) {
      return files.filter(file -> file.getFileName().toString().startsWith("cluster-")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
