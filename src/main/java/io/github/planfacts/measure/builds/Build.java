package io.github.planfacts.measure.builds;

import io.github.planfacts.SetupException;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One seeded server in a comparison of builds. */
public final class Build implements AutoCloseable {
  private final String role;
  private final ServerSpec spec;
  private final PostgresServer server;
  private final Side seeded;
  private final Set<String> cores = new HashSet<>();
  private @Nullable String seededRandom;

  private Build(String role, ServerSpec spec, PostgresServer server, Dataset dataset) {
    this.role = role;
    this.spec = spec;
    this.server = server;
    Database database = server.createDatabase(dataset);
    this.seeded = new Side(this, database, PgSession.open(database.dataSource()));
    for (String setting : seeded.overriddenSettings()) {
      throw new SetupException(
          "The %s was given %s, but its sessions have a value of their own, from the driver, the dataset or planfacts.settings. Leave it out."
              .formatted(role, setting));
    }
  }

  public static Build start(String role, ServerSpec spec, Dataset dataset) {
    PostgresServer server = spec.start();
    try {
      return new Build(role, spec, server, dataset);
    } catch (RuntimeException | Error failure) {
      try (server) {
        throw failure;
      }
    }
  }

  public String role() {
    return role;
  }

  public PostgresServer server() {
    return server;
  }

  /** The session on its dataset. */
  public Side seeded() {
    return seeded;
  }

  /** The settings that it was started with, beyond those of every server. */
  Map<String, String> givenSettings() {
    return spec.settings();
  }

  /** The first value that random() gives after a certain seed. */
  String seededRandom() {
    if (seededRandom == null) {
      // A seed would last in the session that is measured.
      try (PgSession other = PgSession.open(seeded.database().dataSource())) {
        seededRandom = other.rowsAsText(Sql.of("SELECT random() FROM setseed(0.5)")).toString();
      }
    }
    return seededRandom;
  }

  /** The folder that it is installed in, unless it is embedded or in a container. */
  public Optional<Path> home() {
    return Stream.of("home", "installed in")
        .flatMap(key -> Stream.ofNullable(server.metadata().get(key)))
        .map(Path::of)
        .findFirst();
  }

  /**
   * Pins a session's process to the last core that it may use, where the system does the least
   * other work. Parallel workers are not pinned.
   */
  void pin(long pid) {
    String status = "grep Cpus_allowed_list /proc/" + pid + "/status";
    cores.add(
        output(
                shell ->
                    "core=$(%s | sed 's/.*[^0-9]//') && taskset -pc \"$core\" %s >/dev/null && %1$s"
                        .formatted(status, pid))
            .map(allowed -> allowed.replaceFirst(".*\\s", ""))
            .filter(core -> core.matches("\\d+"))
            .orElse(""));
  }

  /** The cores that its sessions were pinned to. The empty string stands for one that was not. */
  Set<String> cores() {
    return cores;
  }

  /**
   * Returns the executable's functions as {@code nm} lists them. A stripped executable has only
   * those that it exports.
   */
  Optional<String> symbols() {
    return output(
        shell ->
            "{ nm -S %s || true; nm -S -D %<s; } 2>/dev/null | grep ' [tT] '"
                .formatted(shell.executable()));
  }

  /** Returns the compiler and, if the role is a superuser, the build flags. */
  Map<String, String> flags() {
    Map<String, String> flags = new LinkedHashMap<>();
    flags.put(
        "compiler",
        server.metadata().getOrDefault("version", "").replaceAll(".*compiled by |, \\d+-bit$", ""));
    if (server.has(Capability.SUPERUSER)) {
      seeded
          .db()
          .rows(
              Sql.of(
                  "SELECT name, setting FROM pg_config WHERE name IN ('CONFIGURE', 'CFLAGS', 'CPPFLAGS', 'LDFLAGS')"))
          .forEach(row -> flags.put(String.valueOf(row.get(0)), String.valueOf(row.get(1))));
    }
    return flags;
  }

  private Optional<String> output(Function<ServerShell, String> command) {
    return seeded.ask(
        "a program beside " + server,
        connection -> {
          Optional<ServerShell> shell = ServerShell.of(connection);
          return shell.isEmpty()
              ? Optional.empty()
              : Optional.of(shell.get().run(command.apply(shell.get())))
                  .filter(ServerShell.Result::succeeded)
                  .map(ServerShell.Result::output);
        });
  }

  /** Returns a description such as {@code PostgreSQL 18.6, installation /opt/pg}. */
  @Override
  public String toString() {
    Map<String, String> metadata = server.metadata();
    return (server
            + " "
            + Stream.of("home", "image", "flags")
                .map(name -> metadata.getOrDefault(name, ""))
                .collect(Collectors.joining()))
        .strip();
  }

  @Override
  public void close() {
    try (server) {
      seeded.db().close();
    }
  }
}
