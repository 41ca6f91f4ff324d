package io.github.planfacts.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** The inside of local servers, for checks and benchmarks in other packages. */
public final class LocalServers {
  private LocalServers() {}

  /** The embedded binaries of a version, which also serve as an installation. */
  public static Path home(String version) throws IOException {
    return EmbeddedBinaries.get(WorkArea.open(Configuration.read()), version, Configuration.read())
        .home();
  }

  /** The jar of an exact version's binaries, in the local repository. */
  public static Path jar(String version) throws IOException {
    return EmbeddedBinaries.artifact(Platform.current(), version)
        .jar(WorkArea.open(Configuration.read()));
  }

  /** Does the work on a server that only initdb and pg_ctl have made, and stops it as they do. */
  public static void onBareServer(String version, IntConsumer workOnPort) throws IOException {
    WorkArea area = WorkArea.open(Configuration.read());
    Programs programs = Programs.in(home(version), area);
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    try (ClusterDirectory cluster = ClusterDirectory.claim(area, programs::stop)) {
      String data = Programs.data(cluster.path()).toString();
      Shell.run(
          Command.builder(
              area.account().command(programs.bin().resolve("initdb"), "--username=postgres", data),
              cluster.path()));
      assertThat(programs.start(cluster.path(), port, Optional.empty()).succeeded()).isTrue();
      try {
        workOnPort.accept(port);
      } finally {
        Shell.run(
            Command.builder(
                area.account().command(programs.bin().resolve("pg_ctl"), "stop", "-D", data),
                cluster.path()));
      }
    }
  }

  /** What the servers that this JVM runs now have logged. */
  public static String logsOfThisJvm() throws IOException {
    StringBuilder logs = new StringBuilder();
    String own = "cluster-" + ProcessHandle.current().pid() + "-*[0-9a-f]";
    try (DirectoryStream<Path> clusters =
        Files.newDirectoryStream(WorkArea.open(Configuration.read()).directory(), own)) {
      for (Path cluster : clusters) {
        logs.append(Command.read(Programs.log(cluster)));
      }
    }
    return logs.toString();
  }

  /** How long {@code initdb --no-sync} and {@code pg_ctl start} take with nothing around them. */
  public static Duration bareStart(String version) throws IOException {
    WorkArea area = WorkArea.open(Configuration.read());
    Programs programs = Programs.in(home(version), area);
    int port;
    try (ServerSocket probe = new ServerSocket(0)) {
      port = probe.getLocalPort();
    }
    try (ClusterDirectory cluster = ClusterDirectory.claim(area, programs::stop)) {
      String data = Programs.data(cluster.path()).toString();
      List<String> initdb =
          area.account().command(programs.bin().resolve("initdb"), "--no-sync", data);
      long start = System.nanoTime();
      assertThat(
              Command.run(Command.builder(initdb, cluster.path()), area.programLimit()).succeeded())
          .isTrue();
      assertThat(programs.start(cluster.path(), port, Optional.empty()).succeeded()).isTrue();
      Duration taken = Duration.ofNanos(System.nanoTime() - start);
      programs.stop(cluster.path());
      return taken;
    }
  }
}
