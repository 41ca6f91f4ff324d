package io.github.planfacts.server;

import static java.nio.file.StandardOpenOption.APPEND;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.Installation;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOFunction;

/** A new cluster on this machine, from embedded binaries or from an installation. */
final class LocalHost implements Host.Control {
  private static final int PORT_ATTEMPTS = 5;

  private final Programs programs;
  private final ClusterDirectory directory;
  private final Watchdog watchdog;

  private LocalHost(WorkArea area, Path home) throws IOException {
    this.programs = Programs.in(home, area);
    this.directory = ClusterDirectory.claim(area, programs::stop);
    this.watchdog = new Watchdog(programs, directory.path());
  }

  /**
   * Gets the installation, which may first be unpacked into the work area, and starts its server.
   */
  static Host start(
      String kind,
      IOFunction<WorkArea, Installation> supply,
      Map<String, String> settings,
      Configuration configuration) {
    try {
      WorkArea area = WorkArea.open(configuration);
      Installation installation = supply.apply(area);
      LocalHost control = new LocalHost(area, installation.home());
      return new Host(
          kind, control.start(area, settings), installation.provenance(), Optional.of(control));
    } catch (IOException e) {
      throw new SetupException(
          "Could not lay out a local server: %s\nName a writable directory on a disk with free space: -Dplanfacts.workDir=DIR."
              .formatted(e),
          e);
    }
  }

  private Endpoint start(WorkArea area, Map<String, String> settings) throws IOException {
    try {
      String password = ServerDefaults.token(16);
      initialize(password, settings);
      return Endpoint.loopback(startOnFreePort(CompiledLocale.folder(area)), password);
    } catch (IOException | RuntimeException e) {
      stop();
      throw e;
    }
  }

  private void initialize(String password, Map<String, String> own) throws IOException {
    Command.Result initdb = programs.initdb(directory.path(), password, own);
    if (!initdb.succeeded()) {
      throw failure("initdb failed", initdb.exitCode(), initdb.output());
    }
    List<String> settings = new ArrayList<>();
    ServerDefaults.startUpSettingsWith(own)
        .forEach(
            (name, value) ->
                settings.add(name + "='" + value.replace("\\", "\\\\").replace("'", "''") + "'"));
    settings.add("listen_addresses='" + ServerDefaults.LOOPBACK + "'");
    settings.add("unix_socket_directories=''");
    Files.write(Programs.data(directory.path()).resolve("postgresql.conf"), settings, APPEND);
  }

  private int startOnFreePort(Optional<Path> locales) throws IOException {
    for (int attempt = 1; ; attempt++) {
      int port;
      try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = probe.getLocalPort();
      }
      Command.Result start = programs.start(directory.path(), port, locales);
      if (start.succeeded()) {
        return port;
      }
      // Another program can take the port between the probe and the server.
      if (attempt == PORT_ATTEMPTS || !log().contains("could not bind")) {
        throw failure("The server did not start", start.exitCode(), start.output() + log());
      }
    }
  }

  private SetupException failure(String what, int exitCode, String output) {
    return StartFailure.of(what, exitCode, output, programs, directory.path());
  }

  @Override
  public void kill(long backendPid) {
    ProcessHandle.of(backendPid).ifPresent(ProcessHandle::destroyForcibly);
  }

  @Override
  public String log() {
    return Command.logSoFar(Programs.log(directory.path()));
  }

  @Override
  public void stop() {
    try (watchdog;
        directory) {
      programs.stop(directory.path());
    } catch (IOException e) {
      throw new SetupException("Could not remove " + directory.path() + "; the next run will.", e);
    }
  }
}
