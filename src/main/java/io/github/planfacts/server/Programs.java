package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.ServerAccount;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The programs of one PostgreSQL installation, applied to a cluster's directory. */
record Programs(Path bin, ServerAccount account, Duration limit) {
  private static final Duration USUAL_STOP = Duration.ofMillis(100);
  private static final String SUFFIX = Command.WINDOWS ? ".exe" : "";

  /** Finds the programs, given an installation's home or its bin directory. */
  static Programs in(Path home, WorkArea area) {
    WorkArea.requireShellSafe(home);
    return Stream.of(home.resolve("bin"), home)
        .filter(
            bin ->
                Stream.of("initdb", "pg_ctl", "postgres")
                    .allMatch(program -> Files.isRegularFile(bin.resolve(program + SUFFIX))))
        .map(bin -> new Programs(bin, area.account(), area.programLimit()))
        .findFirst()
        .orElseThrow(
            () ->
                new SetupException(
                    home
                        + " is not a PostgreSQL installation: it needs bin/initdb, bin/pg_ctl and"
                        + " bin/postgres. `pg_config --bindir` tells where yours is."));
  }

  static Path data(Path cluster) {
    return cluster.resolve("data");
  }

  static Path log(Path cluster) {
    return cluster.resolve("server.log");
  }

  Command.Result initdb(Path cluster, String password, Map<String, String> settings)
      throws IOException {
    Path passwordFile = Files.writeString(cluster.resolve("password"), password);
    try {
      account.giveTo(passwordFile);
      List<String> command =
          new ArrayList<>(
              command(
                  "initdb",
                  "--pgdata=" + data(cluster),
                  "--username=" + ServerDefaults.USER,
                  "--pwfile=" + passwordFile,
                  "--auth=scram-sha-256",
                  "--encoding=UTF8",
                  "--locale=C",
                  "--no-sync"));
      String checksums = settings.get(ServerDefaults.CHECKSUMS);
      if ("on".equals(checksums)) {
        command.add(ServerDefaults.WITH_CHECKSUMS);
      } else if ("off".equals(checksums)
          && initdbKnows(ServerDefaults.WITHOUT_CHECKSUMS, cluster)) {
        command.add(ServerDefaults.WITHOUT_CHECKSUMS);
      }
      return run(cluster, command);
    } finally {
      Files.delete(passwordFile);
    }
  }

  private boolean initdbKnows(String flag, Path cluster) throws IOException {
    return run(cluster, command("initdb", "--help")).output().contains(flag);
  }

  /** Starts the server, which looks for locales in this folder too. */
  Command.Result start(Path cluster, int port, Optional<Path> locales) throws IOException {
    ProcessBuilder builder =
        builder(
            cluster,
            command(
                "pg_ctl",
                "start",
                "--wait",
                "--pgdata=" + data(cluster),
                "--log=" + log(cluster),
                "--options=-p " + port));
    locales.ifPresent(
        folder ->
            builder
                .environment()
                .merge("LOCPATH", folder.toString(), (own, ours) -> own + ":" + ours));
    return Command.run(builder, limit);
  }

  /** Stops without a checkpoint, because the data is about to be deleted. */
  void stop(Path cluster) throws IOException {
    if (isRunning(cluster)) {
      // pg_ctl's own wait looks only ten times a second, which is much of a short run.
      run(
          cluster,
          command("pg_ctl", "stop", "--mode=immediate", "--no-wait", "--pgdata=" + data(cluster)));
      Path pidFile = data(cluster).resolve("postmaster.pid");
      if (!Pause.until(USUAL_STOP, Duration.ofMillis(5), () -> !Files.exists(pidFile))) {
        run(cluster, command("pg_ctl", "stop", "--mode=immediate", "--pgdata=" + data(cluster)));
      }
    }
    if (!Command.WINDOWS && Files.exists(data(cluster).resolve("postmaster.pid"))) {
      run(cluster, script(SharedMemory.RELEASE, cluster));
    }
  }

  /** The same as one command, for a watchdog that outlives the JVM. */
  List<String> stopCommand(Path cluster) {
    return script(
        "\"$1\"/pg_ctl stop --mode=immediate --pgdata=\"$0\"\n" + SharedMemory.RELEASE, cluster);
  }

  /** The paths are passed as arguments, so that the shell never reads one as code. */
  private List<String> script(String text, Path cluster) {
    return account.command(
        Path.of("/bin/sh"), "-c", text, data(cluster).toString(), bin.toString());
  }

  /**
   * Checks that the recorded process is still the server. A dead server's process id may have been
   * reused by another program, which must not be signalled.
   */
  private static boolean isRunning(Path cluster) throws IOException {
    Path pidFile = data(cluster).resolve("postmaster.pid");
    if (!Files.exists(pidFile)) {
      return false;
    }
    Optional<ProcessHandle.Info> process =
        Command.read(pidFile)
            .lines()
            .findFirst()
            .filter(pid -> pid.matches("\\d{1,10}"))
            .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
            .map(ProcessHandle::info);
    // Windows does not report a process's arguments.
    return Command.WINDOWS
        ? process.flatMap(ProcessHandle.Info::command).orElse("").endsWith("postgres.exe")
        : process
            .flatMap(ProcessHandle.Info::commandLine)
            .orElse("")
            .contains(cluster.getFileName().toString());
  }

  private List<String> command(String program, String... arguments) {
    return account.command(bin.resolve(program + SUFFIX), arguments);
  }

  private Command.Result run(Path cluster, List<String> command) throws IOException {
    return Command.run(builder(cluster, command), limit);
  }

  private static ProcessBuilder builder(Path cluster, List<String> command) {
    ProcessBuilder builder = Command.builder(command, cluster);
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
