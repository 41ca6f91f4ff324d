package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.Console;
import io.github.planfacts.support.OnStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading a dump, against psql on the same server. */
class DatasetBenchmark {
  private static final int TURNS = 7;
  private static final double HUNDRED_GB_IN_PAGES = 100 * 131_072;
  private static final Pattern COUNT =
      Pattern.compile("('rel(?:pages|tuples|allvisible)', ')([\\d.]+)");

  private final Client psql = Client.require("psql", "18");
  private final Client pgDump = Client.require("pg_dump", "18");
  @AutoClose private final PostgresServer server = ServerSpec.embedded("18").start();
  @TempDir private Path folder;

  /** Tables with a key and two more indexes each. */
  private static Dataset tables(int count, int rows) {
    return source -> {
      try (PgSession db = PgSession.open(source)) {
        for (int table = 0; table < count; table++) {
          db.execute(
              """
              CREATE TABLE t%1$s AS SELECT g AS id, g %% 100 AS owner, md5(g::text) AS name,
                timestamp '2025-01-01' + g * interval '1 minute' AS at, g / 100.0 AS amount
              FROM generate_series(1, %2$s) g;
              ALTER TABLE t%1$s ADD PRIMARY KEY (id);
              CREATE INDEX ON t%1$s (owner);
              CREATE INDEX ON t%1$s (at);
              ANALYZE t%1$s
              """
                  .formatted(table, rows));
        }
      }
    };
  }

  private static double millis(Supplier<Database> work) {
    long start = System.nanoTime();
    Database made = work.get();
    double millis = (System.nanoTime() - start) / 1e6;
    made.close();
    return millis;
  }

  private Database byPsql(Path dump) {
    Database database = server.createDatabase(Dataset.empty());
    psql.run(database.dataSource(), "-Xq", "--set=ON_ERROR_STOP=1", "--file=" + dump);
    return database;
  }

  private void race(String what, Supplier<Database> ours, Path dump, double most) {
    List<Double> ourTimes = new ArrayList<>();
    List<Double> theirTimes = new ArrayList<>();
    Console.during(
        () -> {
          for (int turn = 0; turn < TURNS; turn++) {
            ourTimes.add(millis(ours));
            theirTimes.add(millis(() -> byPsql(dump)));
          }
        });
    Target.report(what, ourTimes, theirTimes, "ms", most);
  }

  @ParameterizedTest
  @CsvSource({"1000000, --format=plain", "300000, --rows-per-insert=1000", "10000, --inserts"})
  void scripts(int rows, String form) {
    Path dump = folder.resolve("dump.sql");
    try (Database real = server.createDatabase(tables(1, rows))) {
      pgDump.run(real.dataSource(), form, "--file=" + dump);
    }

    race(
        "A script of %s rows, %s, against psql".formatted(rows, form),
        () -> {
          Database database = server.createDatabase(Dataset.empty());
          SetupErrors.run("the load", () -> Dataset.scripts(dump).seed(database.dataSource()));
          return database;
        },
        dump,
        1.2);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 200})
  void standIn(int tables) throws IOException {
    Path dump = folder.resolve("dump.sql");
    try (Database real = server.createDatabase(tables(tables, 5_000));
        PgSession db = PgSession.open(real.dataSource())) {
      double factor =
          HUNDRED_GB_IN_PAGES / db.number("SELECT sum(relpages) FROM pg_class WHERE oid >= 16384");
      Files.writeString(
          dump,
          COUNT
              .matcher(pgDump.run(real.dataSource(), "--no-data", "--statistics"))
              .replaceAll(
                  count -> "$1" + (long) Math.ceil(Double.parseDouble(count.group(2)) * factor)));
    }
    // Each turn has a dataset of its own, and so pays for its template.
    Supplier<Database> ours =
        () -> server.createDatabase(source -> Dataset.fromStatistics(dump).seed(source));

    try (Database empty = server.createDatabase(Dataset.empty());
        PgSession db = PgSession.open(empty.dataSource())) {
      long before = OnStandIn.kilobytesOnDisk(db);
      try (Database standIn = ours.get()) {
        assertThat(db.number("SELECT pg_database_size(?::name)", standIn.name()))
            .isGreaterThan(99L << 30);
        Target.report(
            "The disk of a 100 GB stand-in of %s tables, template included".formatted(tables),
            List.of((OnStandIn.kilobytesOnDisk(db) - before) / 1024.0),
            List.of(100.0),
            "MB",
            1);
      }
    }
    race(
        "A 100 GB stand-in of %s tables, against psql loading its dump".formatted(tables),
        ours,
        dump,
        2);
  }
}
