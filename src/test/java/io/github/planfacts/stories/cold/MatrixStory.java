package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.SetupException;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Runs the mail's matrix. An {@code io_method} is fixed at a server's start, so each gets its own.
 */
@PlanTest(
    version = TalkStory.VERSION,
    source = "Tomas Vondra, \"Re: index prefetching\", pgsql-hackers, 15 February 2026")
abstract class MatrixStory {
  static final String MAILS_BUFFERS = "128MB";

  /** Gives the work a session, and the method's name, on a server for each method. */
  static void underEachIoMethod(
      PgSession db, Patterns table, String buffers, BiConsumer<String, PgSession> work) {
    ServerSpec spec = ServerSpec.fromSettings(TalkStory.VERSION).with("shared_buffers", buffers);
    List<String> methods =
        db
            .rows(Sql.of("SELECT unnest(enumvals) FROM pg_settings WHERE name = 'io_method'"))
            .stream()
            .map(row -> (String) row.get(0))
            .toList();
    if (methods.isEmpty()) {
      on(spec.start(), table, session -> work.accept("no io_method", session));
    }
    for (String method : methods) {
      start(spec, method)
          .ifPresent(server -> on(server, table, session -> work.accept(method, session)));
    }
  }

  /** A build can have io_uring where the kernel, or a container's profile, forbids it. */
  private static Optional<PostgresServer> start(ServerSpec spec, String method) {
    try {
      return Optional.of(spec.with("io_method", method).start());
    } catch (SetupException e) {
      if (!method.equals("io_uring") || !e.getMessage().contains("could not setup io_uring")) {
        throw e;
      }
      Story.note("Left out io_uring, which this system does not allow: " + e.getMessage());
      return Optional.empty();
    }
  }

  private static void on(PostgresServer server, Patterns table, Consumer<PgSession> work) {
    try (server;
        Database database = server.createDatabase(table);
        PgSession session = PgSession.open(database.dataSource())) {
      work.accept(session);
    }
  }

  /**
   * With the off and on columns, if {@code planfacts.underTest} is set or the server is patched.
   */
  static void timeEveryCell(PgSession db, Patterns table, String buffers) {
    Optional<Toggle> underTest = Toggle.fromSettings().or(() -> Toggle.indexPrefetch(db));
    CacheMatrix matrix =
        underTest
            .map(toggle -> CacheMatrix.of(Patterns.TABLE, toggle))
            .orElseGet(() -> CacheMatrix.of(Patterns.TABLE));
    String column = underTest.isPresent() ? ", off" : "";
    List<Comparison> penalties = new ArrayList<>();

    underEachIoMethod(
        db,
        table,
        buffers,
        (method, session) -> {
          Timing timing =
              matrix.measure(
                  method, session, Patterns.COLUMNS.stream().map(table::scan).toArray(Sql[]::new));
          for (String name : Patterns.COLUMNS) {
            assertThat(timing.plan(name + ", evict os" + column)).usesIndexScan("patterns_" + name);
          }
          penalties.add(timing.faster("random, evict off" + column, "random, evict os" + column));
        });

    Story.note("Only the direction of the cold penalty in random order is gated.");
    penalties.forEach(penalty -> assertThat(penalty).holds());
  }

  /** The random scan's plan in one cache state. */
  static Plan randomScan(PgSession db, Patterns table, Eviction eviction, String name) {
    db.rows(table.scan("random")); // Warms the index and the catalogs.
    Plan plan =
        db.explainAnalyze(table.scan("random").evicting(Patterns.TABLE, eviction).named(name));
    assertThat(plan).usesIndexScan("patterns_random");
    return plan;
  }
}
