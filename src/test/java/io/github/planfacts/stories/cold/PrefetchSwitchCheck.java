package io.github.planfacts.stories.cold;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.OnSuites;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The patch's story has a scan without a read stream on its off side. A stock server has one too.
 */
class PrefetchSwitchCheck extends OnSuites {
  @PlanTest(version = "19")
  static class PlainAgainstBitmap {
    @Test
    void waits(PgSession db, PostgresServer server) {
      server.require(Capability.EVICTION);
      db.execute(
          "CREATE TABLE t AS SELECT g % 100 AS k, repeat('x', 200) FROM generate_series(1, 50000) g; CREATE INDEX ON t (k)");
      db.execute("VACUUM ANALYZE t");
      Sql scan =
          Sql.of("SELECT * FROM t WHERE k = 7")
              .with("enable_seqscan", "off")
              .with("random_page_cost", "40");
      db.rows(scan);

      new PrefetchSwitch(db, Toggle.of("enable_bitmapscan", "off", "on"))
          .assertLooksAheadAndWaitsLess(scan.evicting("t", Eviction.OS).named("scan"));
    }
  }

  @Test
  void aCounterThatWasNotCollectedIsNoFact() throws IOException {
    assertThat(failures(run(PlainAgainstBitmap.class, Map.of()))).isEmpty();

    assertThat(FactsFile.rows(results, "fact"))
        .contains("scan, on: waits")
        .noneMatch(fact -> fact.startsWith("scan, off"));
  }
}
