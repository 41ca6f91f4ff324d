package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This machine, as the embedded binaries name it. */
final class Platform {
  private Platform() {}

  static String current() {
    return of(System.getProperty("os.name"), System.getProperty("os.arch"), isAlpine());
  }

  static String of(String system, String architecture, boolean alpine) {
    String processor =
        switch (architecture) {
          case "amd64", "x86_64" -> "amd64";
          case "aarch64", "arm64" -> "arm64v8";
          case "ppc64le" -> "ppc64le";
          default -> throw unsupported(system, architecture);
        };
    if (system.startsWith("Linux")) {
      return "linux-" + processor + (alpine ? "-alpine" : "");
    }
    if (system.startsWith("Mac")) {
      return "darwin-" + processor;
    }
    if (system.startsWith("Windows")) {
      return "windows-amd64"; // Windows on Arm emulates it.
    }
    throw unsupported(system, architecture);
  }

  static boolean isAlpine() {
    return Files.exists(Path.of("/etc/alpine-release"));
  }

  static boolean isMac() {
    return System.getProperty("os.name").startsWith("Mac");
  }

  private static SetupException unsupported(String system, String architecture) {
    return new SetupException(
        "There are no embedded binaries for %s on %s. Install PostgreSQL and use -Dplanfacts.server=installation:DIR."
            .formatted(system, architecture));
  }
}
