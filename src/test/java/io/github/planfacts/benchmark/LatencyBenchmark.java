package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Shell;
import io.github.planfacts.support.TimedOnce;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** What the harness adds to a sample: its mean for SELECT 1 against pgbench's, in turns. */
class LatencyBenchmark {
  private static final int ROUNDS = 15;
  private static final int RUNS = 3_000;

  @Test
  void selectOneAgainstPgbench(@TempDir Path directory) throws Exception {
    assumeTrue(Shell.succeeds("pgbench --version"), "Needs pgbench on the PATH");
    Path script = Files.writeString(directory.resolve("select.sql"), "SELECT 1;");
    List<Double> ours = new ArrayList<>();
    List<Double> pgbench = new ArrayList<>();
    try (PostgresServer server = ServerSpec.embedded("16.14").start();
        Database database = server.createDatabase(Dataset.empty());
        PgSession db = PgSession.open(database.dataSource())) {
      Sql one = Sql.of("SELECT 1");
      Plan plan = db.explain(one);
      for (int round = 0; round < ROUNDS; round++) {
        ours.add(
            IntStream.range(0, RUNS).mapToLong(run -> TimedOnce.of(db, one, plan).toNanos()).sum()
                / 1e3
                / RUNS);
        pgbench.add(pgbenchMicros((PGSimpleDataSource) database.dataSource(), script));
      }
    }
    Target.report("SELECT 1 against pgbench", ours, pgbench, "us", 1.25);
  }

  // The extended protocol, as JDBC speaks it. The rate has more digits than the latency.
  private static double pgbenchMicros(PGSimpleDataSource source, Path script) {
    ProcessBuilder program =
        new ProcessBuilder(
            "pgbench", "-n", "-M", "extended", "-t", "" + RUNS, "-f", script.toString());
    program.environment().put("PGHOST", source.getServerNames()[0]);
    program.environment().put("PGPORT", String.valueOf(source.getPortNumbers()[0]));
    program.environment().put("PGUSER", source.getUser());
    program.environment().put("PGPASSWORD", source.getPassword());
    program.environment().put("PGDATABASE", source.getDatabaseName());
    Matcher rate = Pattern.compile("tps = ([\\d.]+)").matcher(Shell.run(program));
    assertThat(rate.find()).isTrue();
    return 1e6 / Double.parseDouble(rate.group(1));
  }
}
