package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.LocalServers;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** From nothing to a first answer in a database of one's own, against initdb and pg_ctl alone. */
class StartupBenchmark {
  private static final String VERSION = "16.14";
  private static final int ROUNDS = 9;

  @Test
  void embeddedAgainstBareInitdbAndStart() throws Exception {
    List<Double> ours = new ArrayList<>();
    List<Double> bare = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      bare.add(LocalServers.bareStart(VERSION).toNanos() / 1e6);
      long start = System.nanoTime();
      try (PostgresServer server = ServerSpec.embedded(VERSION).start();
          Database database = server.createDatabase(Dataset.empty());
          PgSession db = PgSession.open(database.dataSource())) {
        long answer = db.number("SELECT 1");
        ours.add((System.nanoTime() - start) / 1e6);
        assertThat(answer).isOne();
      }
    }
    Target.report("embedded start against initdb and pg_ctl", ours, bare, "ms", 1.5);
    Target.report("the same, first in its JVM", ours.subList(0, 1), bare, "ms", 1.5);
  }
}
