package io.github.planfacts.stories.standin;

import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.standin.Plans.percentAlike;
import static io.github.planfacts.stories.standin.Plans.tellMisses;

import io.github.planfacts.guard.Growth;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Dumps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real database's plans, from a copy of it that has no rows. */
@PlanTest
@DisplayName("Stand-ins")
@Needs(gigabytes = 2)
@Order(1)
class StandInIT {

  @TempDir Path folder;
  private PostgresServer server;

  @BeforeEach
  void needsAServerOfOurOwn(PostgresServer started) {
    server = started;
    server.require(Capability.STAND_IN);
  }

  /** The shop searches names by a prefix, which its plain index serves only in the C locale. */
  private Database inC(Dataset dataset) {
    return server.createDatabase(Dataset.inLocale("C", dataset));
  }

  /** The shop's schema and statistics as pg_dump writes them, which the embedded binaries lack. */
  private Path statistics(Shop shop) throws IOException {
    try (Database real = inC(shop);
        PgSession db = PgSession.open(real.dataSource())) {
      return Files.writeString(
          folder.resolve("statistics.sql"), Shop.SCHEMA + Dumps.statisticsOf(db));
    }
  }

  private List<Plan> plans(Dataset dataset, UnaryOperator<Sql> condition, String... first) {
    try (Database database = inC(dataset);
        PgSession db = PgSession.open(database.dataSource())) {
      Stream.of(first).forEach(db::execute);
      return Plans.of(db, condition);
    }
  }

  private List<Plan> plans(Dataset dataset, String... first) {
    return plans(dataset, sql -> sql, first);
  }

  private static double cost(Plan plan) {
    return plan.root().number("Total Cost").orElseThrow();
  }

  @Nested
  @Order(1)
  @Claim(
      "The planner takes a table's size from its file, so statistics alone do not bring a database's"
          + " plans along. With the empty files extended to their real length, they do.")
  class SamePlans {
    @Test
    @DisplayName(
        "A stand-in without rows gets the real database's plans, which its schema and statistics alone do not")
    @Answer(
        "The stand-in has {same shape: stand-in} of the real plans, against"
            + " {same shape: statistics alone} for the statistics alone and"
            + " {same shape: schema alone} for the schema alone.")
    void shapes() throws IOException {
      Path dump = statistics(Shop.FULL);
      List<Plan> real = plans(Shop.FULL);
      List<Plan> standIn = plans(Dataset.fromStatistics(dump));
      tellMisses(real, standIn);
      long sameCost =
          IntStream.range(0, real.size())
              .filter(
                  i ->
                      Math.abs(cost(standIn.get(i)) - cost(real.get(i))) <= cost(real.get(i)) / 100)
              .count();

      assertThatFigure("same shape: stand-in", percentAlike(real, standIn), "%").isAtLeast(95);
      Story.report(
          "same shape, once the real one has no extended statistics",
          percentAlike(plans(Shop.FULL, "DROP STATISTICS customers_towns"), standIn),
          "%");
      assertThatFigure("cost within 1%: stand-in", 100.0 * sameCost / real.size(), "%")
          .isAtLeast(80);
      assertThatFigure(
              "same shape: statistics alone", percentAlike(real, plans(Dataset.scripts(dump))), "%")
          .isAtMost(60);
      assertThatFigure(
              "same shape: schema alone",
              percentAlike(
                  real,
                  plans(
                      Dataset.scripts(
                          Files.writeString(folder.resolve("schema.sql"), Shop.SCHEMA)))),
              "%")
          .isAtMost(60);
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A small database's statistics, at ten times the size, foretell most plans of one that really"
          + " is ten times as large. It is an estimate: real data also changes its distributions.")
  class TenTimesTheSize {
    private static Sql tenfold(Sql sql) {
      Sql grown = sql;
      for (String table : Shop.GROWING) {
        grown = grown.afterGrowth(table, 10);
      }
      return grown;
    }

    @Test
    @DisplayName("A grown stand-in has more of the large database's plans than the small one has")
    @Answer(
        "The grown stand-in has {same shape: estimate} of the large database's plans, against"
            + " {same shape: not grown} for the small one.")
    void shapes() throws IOException {
      Dataset small = Dataset.fromStatistics(statistics(Shop.TENTH));
      List<Plan> real = plans(Shop.FULL);
      List<Plan> grown = plans(small, TenTimesTheSize::tenfold);
      tellMisses(real, grown);
      double ungrown = percentAlike(real, plans(small));

      Story.report("same shape: not grown", ungrown, "%");
      assertThatFigure("same shape: estimate", percentAlike(real, grown), "%")
          .isAtLeast(Math.max(80, ungrown + 5));
    }

    @Test
    @DisplayName("A sweep of a stand-in finds the size from which a count goes parallel")
    @Answer(
        "The count is estimated to go parallel at {estimated flip} the size. A real database"
            + " a fifth smaller than that gets {workers in a real shop a fifth smaller}, and one a"
            + " fifth larger gets {workers in a real shop a fifth larger}.")
    void flip() throws IOException {
      Sql byStatus = Sql.of("SELECT status, count(*) FROM orders GROUP BY 1").named("by status");
      Growth growth;
      try (Database small = inC(Dataset.fromStatistics(statistics(Shop.TENTH)));
          PgSession db = PgSession.open(small.dataSource())) {
        growth = Guard.of(db, byStatus, plan -> plan.hasWorkersPlanned(0)).reportGrowth();
      }
      double flip = growth.claimFailsAt().orElse(0);

      Story.note("The flip is how many times the shop has to grow before the count goes parallel.");
      assertThatFigure("estimated flip", flip, "x").isBetween(2, 10);
      assertThatFigure(
              "workers in a real shop a fifth smaller", workers(byStatus, flip * 0.8), "workers")
          .isEqualTo(0);
      assertThatFigure(
              "workers in a real shop a fifth larger", workers(byStatus, flip * 1.2), "workers")
          .isAtLeast(1);
    }

    private double workers(Sql sql, double size) {
      try (Database real = inC(new Shop((int) (Shop.TENTH.customers() * size)));
          PgSession db = PgSession.open(real.dataSource())) {
        return db.explain(sql).nodes().stream()
            .mapToDouble(node -> node.number("Workers Planned").orElse(0))
            .sum();
      }
    }
  }
}
