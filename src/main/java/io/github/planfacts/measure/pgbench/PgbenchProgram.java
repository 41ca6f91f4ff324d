package io.github.planfacts.measure.pgbench;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.Database;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.Strings;
import org.postgresql.ds.PGSimpleDataSource;

/** One executable of pgbench, which all the servers of a comparison share. */
public final class PgbenchProgram {
  private static final String NAME = Command.WINDOWS ? "pgbench.exe" : "pgbench";
  private static final String HOW_TO_GET =
      "Scripts need pgbench, which the embedded binaries lack. Install it, as with 'apt install postgresql', 'dnf install postgresql-contrib', 'brew install libpq' or 'conda install -c conda-forge postgresql'. Then put it on the PATH, or name it in -Dplanfacts.pgbench=FILE.";
  private static final Pattern TPS =
      Pattern.compile("(?m)^tps = ([\\d.]+) \\((without|excluding) ");
  private static final Pattern FAILED =
      Pattern.compile("(?m)^number of failed transactions: [1-9]");

  private final Path program;
  private final Duration limit;
  private final String version;

  private PgbenchProgram(Path program, Duration limit, String version) {
    this.program = program;
    this.limit = limit;
    this.version = version;
  }

  /**
   * Takes the one in the settings, or else the first that runs in these installations or on the
   * PATH. Skips the running test if there is none.
   */
  public static PgbenchProgram find(List<Path> installations, Configuration configuration) {
    Optional<Path> named = configuration.value(Setting.PGBENCH).map(SettingValues::path);
    if (named.isPresent()) {
      return at(named.get(), configuration)
          .orElseThrow(
              () ->
                  new SetupException(
                      "planfacts.pgbench names %s, which does not run as pgbench. Give the program's path."
                          .formatted(named.get())));
    }
    return Stream.concat(
            installations.stream()
                .flatMap(home -> Stream.of(home.resolve("bin").resolve(NAME), home.resolve(NAME))),
            Command.onPath(NAME).stream())
        .flatMap(program -> at(program, configuration).stream())
        .findFirst()
        .orElseThrow(() -> TestSignals.skip(HOW_TO_GET));
  }

  private static Optional<PgbenchProgram> at(Path path, Configuration configuration) {
    Path program = path.toAbsolutePath();
    try {
      Command.Result result =
          Command.run(
              builder(program, List.of("--version"), Path.of(".")), configuration.timeout());
      return result
          .output()
          .lines()
          .filter(line -> line.startsWith("pgbench ("))
          .findFirst()
          .map(version -> new PgbenchProgram(program, configuration.timeout(), version));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  private static ProcessBuilder builder(Path program, List<String> arguments, Path directory) {
    ProcessBuilder builder =
        Command.builder(
            Stream.concat(Stream.of(program.toString()), arguments.stream()).toList(), directory);
    builder.environment().put("LC_ALL", "C");
    // A build from source does not know where its own libpq is.
    Path libraries = program.resolveSibling("../lib").normalize();
    if (Files.exists(libraries.resolve("libpq.so.5"))) {
      builder
          .environment()
          .merge("LD_LIBRARY_PATH", libraries.toString(), (own, ours) -> ours + ":" + own);
    }
    return builder;
  }

  /**
   * Runs the script once. Runs with the same seed draw the same random values.
   *
   * @throws SetupException if a client aborts, or a transaction fails
   */
  public PgbenchRun run(Pgbench script, Database database, long seed, String where) {
    PGSimpleDataSource source = (PGSimpleDataSource) database.dataSource();
    try {
      Path folder = Files.createTempDirectory("planfacts");
      try {
        // pgbench would take a BOM for SQL, and an @ in the file's name for a weight.
        Path copy = folder.resolve(String.valueOf(script.script().getFileName()).replace('@', '_'));
        try (InputStream text = BOMInputStream.builder().setPath(script.script()).get()) {
          Files.copy(text, copy);
        }
        Path logs = Files.createDirectory(folder.resolve(copy.getFileName() + ".logs"));
        List<String> arguments = new ArrayList<>(script.options());
        arguments.addAll(
            List.of(
                "--random-seed=" + seed,
                "--log",
                "--log-prefix=" + logs.resolve("log"),
                "--file=" + copy + "@1"));
        ProcessBuilder builder = builder(program, arguments, Path.of("."));
        builder.environment().putAll(connection(source));
        Path printed = folder.resolve(copy.getFileName() + ".out");
        int code = Command.exitCode(builder, printed, limit.plusSeconds(script.seconds()));
        String output =
            Passwords.masked(Command.read(printed))
                .replace(copy.toString(), script.script().toString());
        return result(
            code,
            Strings.CS.replace(output, source.getPassword(), "***"),
            logs,
            script + ", on the " + where);
      } finally {
        WorkArea.delete(folder);
      }
    } catch (IOException e) {
      throw new SetupException("Could not run pgbench with " + script.script() + ": " + e, e);
    }
  }

  /** The password goes by the environment, since every user can read a command line. */
  private static Map<String, String> connection(PGSimpleDataSource source) {
    return Map.of(
        "PGHOST", source.getServerNames()[0],
        "PGPORT", String.valueOf(source.getPortNumbers()[0]),
        "PGDATABASE", String.valueOf(source.getDatabaseName()),
        "PGUSER", String.valueOf(source.getUser()),
        "PGPASSWORD", Objects.toString(source.getPassword(), ""),
        "PGSSLMODE", Objects.toString(source.getSslMode(), "prefer"),
        "PGCLIENTENCODING", "UTF8",
        "PGOPTIONS", Objects.toString(source.getOptions(), ""));
  }

  private static PgbenchRun result(int exitCode, String output, Path logs, String what)
      throws IOException {
    Matcher tps = TPS.matcher(output);
    if (exitCode != 0 || !tps.find()) {
      List<String> errors =
          output
              .lines()
              .takeWhile(line -> !line.startsWith("transaction type:"))
              .filter(line -> !line.matches("pgbench \\(.*|pgbench: setting random seed.*|\\s*"))
              .limit(8)
              .toList();
      throw new SetupException(
          "pgbench failed with %s. %s\n%s"
              .formatted(
                  what,
                  output.contains("too many clients")
                      ? "Give both builds a higher max_connections."
                      : "Correct the script, or the set-up that it needs.",
                  String.join("\n", errors)));
    }
    if (FAILED.matcher(output).find()) {
      throw new SetupException(
          "Transactions of %s ended in a deadlock or a serialization failure, so the run measured other work than was meant. Use fewer clients, or keep them off each other's rows."
              .formatted(what));
    }
    LongStream.Builder latencies = LongStream.builder();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(logs)) {
      for (Path log : files) {
        try (Stream<String> lines = Files.lines(log)) {
          lines.forEach(line -> latencies.add(Long.parseLong(line.split(" ", 4)[2])));
        }
      }
    }
    return PgbenchRun.of(Double.parseDouble(tps.group(1)), latencies.build().toArray());
  }

  /** Such as {@code pgbench (PostgreSQL) 18.6}. */
  @Override
  public String toString() {
    return version;
  }
}
