package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One seeded server in a comparison of builds, with the session that is measured on it. */
public final class Build implements AutoCloseable {
  private final PostgresServer server;
  private final Database database;
  private final PgSession db;

  private Build(PostgresServer server, Dataset dataset) {
    this.server = server;
    this.database = server.createDatabase(dataset);
    this.db = PgSession.open(database.dataSource());
  }

  public static Build start(ServerSpec spec, Dataset dataset) {
    PostgresServer server = spec.start();
    try {
      return new Build(server, dataset);
    } catch (RuntimeException | Error failure) {
      try (server) {
        throw failure;
      }
    }
  }

  public PgSession db() {
    return db;
  }

  /**
   * Pins the session's process to the last core that it may use, where the system does the least
   * other work. Parallel workers are not pinned.
   *
   * @return the core, or an empty value if pinning is not possible
   */
  public Optional<String> pin() {
    long pid = db.number("SELECT pg_backend_pid()");
    String status = "grep Cpus_allowed_list /proc/" + pid + "/status";
    return output(shell -> status)
        .map(allowed -> allowed.replaceFirst(".*\\D", ""))
        .filter(
            core ->
                output(shell -> "taskset -pc %s %s >/dev/null && %s".formatted(core, pid, status))
                    .filter(allowed -> allowed.endsWith("\t" + core))
                    .isPresent());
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
      db.rows(
              Sql.of(
                  "SELECT name, setting FROM pg_config WHERE name IN ('CONFIGURE', 'CFLAGS', 'CPPFLAGS', 'LDFLAGS')"))
          .forEach(row -> flags.put(String.valueOf(row.get(0)), String.valueOf(row.get(1))));
    }
    return flags;
  }

  private Optional<String> output(Function<ServerShell, String> command) {
    try (Connection connection = database.dataSource().getConnection()) {
      Optional<ServerShell> shell = ServerShell.of(connection);
      return shell.isEmpty()
          ? Optional.empty()
          : Optional.of(shell.get().run(command.apply(shell.get())))
              .filter(ServerShell.Result::succeeded)
              .map(ServerShell.Result::output);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not run a program beside " + server, e);
    }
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
      db.close();
    }
  }
}
