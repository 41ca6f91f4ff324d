package io.github.planfacts.junit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.OnSuites;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestFactory;
import org.junit.platform.testkit.engine.Events;

/** Runs small suites, some of which are meant to fail, and looks at what they leave. */
class PlanTestTest extends OnSuites {
  static final class CountedItems implements Dataset {
    static final AtomicInteger SEEDS = new AtomicInteger();

    @Override
    public void seed(DataSource database) throws SQLException {
      SEEDS.incrementAndGet();
      TestServer.ITEMS.seed(database);
    }
  }

  @PlanTest(
      dataset = CountedItems.class,
      settings = {"work_mem=5MB", "jit=off"})
  static class Clones {
    private final PgSession fromConstructor;

    Clones(PgSession db) {
      fromConstructor = db;
    }

    void emptiesItsOwnCopy(PgSession db) {
      assertThat(db).isSameAs(fromConstructor);
      assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(20_000);
      db.execute("TRUNCATE t");
    }

    @Test
    void outer(PgSession db) {
      emptiesItsOwnCopy(db);
      assertThat(db.rows(Sql.of("SELECT current_setting('work_mem'), current_setting('jit')")))
          .containsExactly(List.of("6MB", "off"));
    }

    @Nested
    class Inner {
      @Test
      void inner(PgSession db) {
        emptiesItsOwnCopy(db);
      }
    }

    @Nested
    @PlanTest(version = "16.14")
    class OtherVersion {
      @Test
      void older(PostgresServer server, PgSession db) {
        assertThat(server.version()).isEqualTo("16.14");
        assertThat(db.number("SELECT count(*) FROM pg_stat_user_tables")).isZero();
      }
    }
  }

  @Test
  void seedsOnceClonesForEachClassAndRunsSeveralVersions() throws IOException {
    CountedItems.SEEDS.set(0);

    assertThat(failures(run(Clones.class, Map.of("planfacts.settings", "work_mem=6MB")))).isEmpty();

    assertThat(CountedItems.SEEDS).hasValue(1);
    assertThat(FactsFile.rows(results, "story", "server", "verdict"))
        .containsExactlyInAnyOrder(
            "Clones|PostgreSQL 18.6, embedded|reported",
            "Clones.Inner|PostgreSQL 18.6, embedded|reported",
            "Clones.OtherVersion|PostgreSQL 16.14, embedded|reported");
    assertThat(results.resolve("run_metadata.csv"))
        .content()
        .contains(
            "results_format,1,run", "work_mem,6MB,Clones.Inner", "fsync,on,", "digest,sha256:");
  }

  @PlanTest(dataset = CountedItems.class, sharedDatabase = true)
  @TestClassOrder(ClassOrderer.OrderAnnotation.class)
  static class Shared {
    @Nested
    @Order(1)
    class First {
      @Test
      void deletes(PgSession db) {
        db.execute("DELETE FROM t WHERE id > 5");
      }
    }

    @Nested
    @Order(2)
    @PlanTest(dataset = CountedItems.class)
    class Apart {
      @Test
      void hasItsOwnClone(PgSession db) {
        assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(20_000);
      }
    }

    @Nested
    @Order(3)
    class Second {
      @Nested
      class Deeper {
        @Test
        void seesTheDelete(PgSession db) {
          assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(5);
        }
      }
    }
  }

  @Test
  void nestedClassesCanShareOneDatabase() {
    assertThat(failures(run(Shared.class, Map.of()))).isEmpty();
  }

  @PlanTest(dataset = CountedItems.class)
  static class Endings {
    @Test
    @Published(fact = "lookup: rows", value = "2")
    @Published(fact = "lookup: buffers", value = "3")
    void falseClaim(PgSession db) {
      assertThat(db.explainAnalyze(Sql.of("SELECT * FROM t WHERE k = 1").named("lookup")))
          .hasRows(1)
          .hasNoSeqScanOn("t")
          .hasBuffers(3);
    }

    @Test
    @Published(fact = "size", value = "9")
    void changed() {
      Story.anotherExperiment("smaller");
      Story.report("size", 0.5, "MB");
    }

    @Test
    void brokenSetUp(PgSession db) {
      db.execute("SELECT * FROM nowhere");
    }

    @Test
    void timed(PgSession db) {
      Timing.of(db, Sql.of("SELECT 1").named("one")).median("one");
    }

    @Nested
    class NeverStarts {
      @BeforeAll
      static void prepare() {
        Story.require(false, "the cache is cold");
      }

      @Test
      void unreached() {
        Story.note("never");
      }
    }
  }

  @Test
  void everyEndingIsRecordedWithItsEvidence() throws IOException {
    List<String> failures = failures(run(Endings.class, Map.of("planfacts.timings", "off")));

    Path evidence = results.resolve("Endings/falseClaim");
    assertThat(failures).hasSize(3).anyMatch(message -> message.endsWith("Evidence  " + evidence));
    assertThat(FactsFile.rows(results, "fact", "published", "measured", "unit", "verdict"))
        .containsExactlyInAnyOrder(
            "falseClaim(PgSession)||||broken",
            "lookup: rows|2|1|rows|holds",
            "lookup: scan of t||Seq Scan||broken",
            "lookup: buffers|3|||skipped",
            "changed()||||reported",
            "size||0.5|MB|reported",
            "brokenSetUp(PgSession)||||inconclusive",
            "timed(PgSession)||||skipped",
            "prepare||||inconclusive");
    assertThat(evidence.resolve("01_lookup.txt")).content().startsWith("Seq Scan on t  (cost=");
    assertThat(evidence.resolve("01_lookup.json"))
        .content()
        .contains("\"Node Type\": \"Seq Scan\"");
    assertThat(results.resolve("Endings/brokenSetUp/server.log")).content().contains("nowhere");
    assertThat(results.resolve("summary.txt"))
        .content()
        .containsPattern("set-up error: .* - the cache is cold");
  }

  @PlanTest(settings = "track_io_timing=on")
  static class Omissions {
    @Test
    void unasserted() {
      Timing.of(Variant.of("slow", () -> Thread.sleep(9)), Variant.of("fast", () -> {}))
          .faster("slow", "fast");
    }

    @TestFactory
    List<DynamicTest> dynamic() {
      return List.of(DynamicTest.dynamicTest("false", () -> assertThat(1).isEqualTo(2)));
    }

    @Test
    @Disabled("for now")
    void disabled() {
      Story.note("never");
    }

    @Nested
    @PlanTest(settings = "session_replication_role=replica")
    class NeedsARight {
      @BeforeAll
      static void prepare(PgSession db) {
        db.execute("SELECT 1");
      }

      @Test
      void unreached() {
        Story.note("never");
      }
    }
  }

  @Test
  void nothingHoldsByOmissionAndAMissingRightSkips() throws IOException {
    try (SharedServer shared = new SharedServer().marked()) {
      Events events =
          run(
              Omissions.class,
              Map.of("planfacts.server", "external", "planfacts.url", shared.url()));

      assertThat(failures(events))
          .hasSize(2)
          .anyMatch(message -> message.contains("never asserted: slow against fast"));
    }
    assertThat(FactsFile.rows(results, "fact", "verdict"))
        .contains(
            "unasserted()|inconclusive",
            "dynamic()|broken",
            "disabled()|skipped",
            "set-up|skipped");
    assertThat(results.resolve("summary.txt"))
        .content()
        .contains("may not set session_replication_role");
    assertThat(results.resolve("run_metadata.csv"))
        .content()
        .doesNotContain("s3cr3t", "track_io_timing");
  }

  @Test
  void noServerIsAFailureAndNeverASkip() throws IOException {
    Events events = run(Endings.class, Map.of("planfacts.server", "installation:" + results));

    assertThat(events.aborted().count()).isZero();
    assertThat(failures(events))
        .filteredOn(message -> message.contains("is not a PostgreSQL"))
        .hasSize(4);
    assertThat(FactsFile.rows(results, "verdict")).doesNotContain("holds", "broken");
  }
}
