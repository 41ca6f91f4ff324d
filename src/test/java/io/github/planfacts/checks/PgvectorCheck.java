package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Dumps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An extension's index has a first page of its own, and must still grow with a stand-in. */
class PgvectorCheck {
  private static final Path HOME = Path.of(System.getenv().getOrDefault("PGVECTOR_HOME", ""));

  @TempDir Path folder;

  private double cost(PostgresServer server, String method, int times, Sql sql) throws IOException {
    String dump =
        "CREATE EXTENSION vector; CREATE TABLE items (v vector(3)); CREATE INDEX near ON items USING %s (v vector_l2_ops);\n"
                .formatted(method)
            + Dumps.size("items", 1_000L * times, 1e5 * times, 0)
            + Dumps.size("near", 50_000L * times, 1e5 * times, 0);
    Path file = Files.writeString(folder.resolve(times + ".sql"), dump);
    try (Database database = server.createDatabase(Dataset.fromStatistics(file));
        PgSession db = PgSession.open(database.dataSource())) {
      return db.explain(sql.with("enable_seqscan", "off")).root().estimate().totalCost();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hnsw", "ivfflat"})
  void aGrownIndexCostsWhatALargerOneDoes(String method) throws IOException {
    assumeTrue(
        Files.exists(HOME.resolve("bin/postgres")),
        "Needs an installation of PostgreSQL 18 with pgvector, named by PGVECTOR_HOME");
    Sql nearest = Sql.of("SELECT * FROM items ORDER BY v <-> '[1,2,3]'");

    try (PostgresServer server = ServerSpec.installation(HOME).with("fsync", "off").start()) {
      assertThat(cost(server, method, 1, nearest.afterGrowth("items", 10)))
          .isCloseTo(cost(server, method, 10, nearest), withinPercentage(1));
    }
  }
}
