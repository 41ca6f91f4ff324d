package io.github.planfacts.server;

import static java.nio.file.StandardOpenOption.APPEND;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.machine.Command;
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

/** A new cluster on this machine, from embedded binaries or from an installation. */
final class LocalHost implements Host {
  private static final int PORT_ATTEMPTS = 5;

  private final String kind;
  private final Map<String, String> provenance;
  private final Programs programs;
  private final ClusterDirectory directory;
  private final Watchdog watchdog;
  private final Endpoint endpoint;

  private LocalHost(
      String kind,
      Map<String, String> provenance,
      WorkArea area,
      Path home,
      Map<String, String> settings)
      throws IOException {
    this.kind = kind;
    this.provenance = provenance;
    this.programs = Programs.in(home, area);
    this.directory = ClusterDirectory.claim(area, programs::stop);
    this.watchdog = new Watchdog(programs, directory.path());
    try {
      String password = ServerDefaults.token(16);
      initialize(password, settings);
      this.endpoint = Endpoint.loopback(startOnFreePort(CompiledLocale.folder(area)), password);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  static Host embedded(String version, Map<String, String> settings, Configuration configuration) {
    try {
      WorkArea area = WorkArea.open(configuration);
      EmbeddedBinaries binaries = EmbeddedBinaries.get(area, version, configuration);
      return new LocalHost("embedded", binaries.provenance(), area, binaries.home(), settings);
    } catch (IOException e) {
      throw unusableWorkArea(e);
    }
  }

  static Host of(
      String kind,
      Path home,
      Map<String, String> provenance,
      Map<String, String> settings,
      Configuration configuration) {
    try {
      return new LocalHost(kind, provenance, WorkArea.open(configuration), home, settings);
    } catch (IOException e) {
      throw unusableWorkArea(e);
    }
  }

  private static SetupException unusableWorkArea(IOException cause) {
    return new SetupException(
        "Could not lay out a local server: "
            + cause
            + "\nName a writable directory on a disk with free space: -Dplanfacts.workDir=DIR.",
        cause);
  }

  private void initialize(String password, Map<String, String> own) throws IOException {
    Command.Result initdb = programs.initdb(directory.path(), password);
    if (!initdb.succeeded()) {
      throw failure("initdb failed", initdb.exitCode(), initdb.output());
    }
    List<String> settings = new ArrayList<>();
    ServerDefaults.settingsWith(own)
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
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public String kind() {
    return kind;
  }

  @Override
  public boolean isOurs() {
    return true;
  }

  @Override
  public Map<String, String> provenance() {
    return provenance;
  }

  @Override
  public void kill(long backendPid) {
    ProcessHandle.of(backendPid).ifPresent(ProcessHandle::destroyForcibly);
  }

  @Override
  public String log() {
    try {
      return Command.read(Programs.log(directory.path()));
    } catch (IOException notWritten) {
      return "";
    }
  }

  @Override
  public void close() {
    try (watchdog;
        directory) {
      programs.stop(directory.path());
    } catch (IOException e) {
      throw new SetupException("Could not remove " + directory.path() + "; the next run will.", e);
    }
  }
}
