package io.github.planfacts.base.machine;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Environment;
import java.nio.file.Files;
import java.nio.file.Path;

/** Names this machine's platform the way the embedded binaries' artifacts do. */
public final class Platform {
  private Platform() {}

  public static String current() {
    return of(Environment.standard("os.name"), Environment.standard("os.arch"), isAlpine());
  }

  public static String of(String system, String architecture, boolean alpine) {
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

  public static boolean isAlpine() {
    return Files.exists(Path.of("/etc/alpine-release"));
  }

  public static boolean isLinux() {
    return Environment.standard("os.name").startsWith("Linux");
  }

  public static boolean isMac() {
    return Environment.standard("os.name").startsWith("Mac");
  }

  private static SetupException unsupported(String system, String architecture) {
    return new SetupException(
        "There are no embedded binaries for %s on %s. Install PostgreSQL and use -Dplanfacts.server=installation:DIR."
            .formatted(system, architecture));
  }
}
