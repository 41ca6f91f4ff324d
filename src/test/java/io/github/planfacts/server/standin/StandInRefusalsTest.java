package io.github.planfacts.server.standin;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.support.Dumps.LARGE_SHOP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnStandIn;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TimedOnce;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Nothing passes on a stand-in because it is empty. */
class StandInRefusalsTest extends OnStandIn {
  private static final Sql LOOKUP = Sql.of("SELECT * FROM orders WHERE id = 7").named("lookup");

  private static void assertRefused(ThrowingCallable call, String... saying) {
    assertThatThrownBy(call).isInstanceOf(SetupException.class).hasMessageContainingAll(saying);
  }

  @Test
  void measurementsAreRefusedWithTheReason() {
    PgSession db = largeShop();
    Plan plan = db.explain(LOOKUP);

    for (ThrowingCallable measurement :
        List.<ThrowingCallable>of(
            () -> db.explainAnalyze(LOOKUP),
            () -> TimedOnce.of(db, LOOKUP, plan),
            () -> Timing.of(db, LOOKUP, LOOKUP.named("again")).report("lookup", "again"),
            () -> db.instructions(LOOKUP),
            () -> db.work(() -> db.rows(LOOKUP)),
            () -> db.vacuum("countries"),
            () ->
                Guard.of(db, Sql.of("TABLE countries"), any -> any.hasNoSort())
                    .survivesAnalyze(1))) {
      assertRefused(measurement, "is refused on a stand-in", "no rows");
    }
    assertThat(db.explain("TABLE countries").root().number("Plan Rows")).hasValue(200);
  }

  @Test
  void aCaptureHasPlansAndNoCounters() {
    CapturingDataSource source = CapturingDataSource.wrap(create(standIn(LARGE_SHOP)).dataSource());
    try (PgSession application = PgSession.open(source)) {
      Capture capture =
          source.capture(() -> application.execute("SELECT * FROM orders WHERE id = ?", 7));

      assertThat(capture).looksUpByIndex("orders");
      assertRefused(
          () -> assertThat(capture).repeatsNoStatementMoreThan(1), "refused on a stand-in");
      assertThat(capture.blindSpots())
          .singleElement()
          .asString()
          .contains("for each row never ran");
      Fails.saying(() -> assertThat(capture.plans().get(0)).hasBuffersAtMost(1_000), "a stand-in");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ANALYZE countries                 | lost the size of countries
          VACUUM countries                  | lost the size of countries
          TRUNCATE countries                | lost the size of countries
          ALTER TABLE countries DROP id | lost a column
          CREATE INDEX n ON countries (name) | n was built on a stand-in
          """)
  void aPlanOverWhatWasUndoneIsRefused(String statement, String saying) {
    PgSession db = largeShop();

    db.execute(statement);

    assertRefused(
        () ->
            db.explain(
                Sql.of("SELECT * FROM countries WHERE name = 'x'").with("enable_seqscan", "off")),
        saying);
    assertThat(db.explain(LOOKUP)).usesIndex("orders_pkey");
  }

  @Test
  void soIsARangeOrAJoinWhileATableHoldsRows() {
    PgSession db = largeShop();
    String range = "SELECT * FROM orders WHERE customer < 9";
    db.execute("INSERT INTO orders VALUES (1, 500)");

    assertRefused(() -> db.explain(range), "Rows were written to the stand-in's orders");
    assertRefused(
        () -> db.explain("SELECT * FROM orders JOIN visits USING (customer)"), "Rows were");
    assertThat(db.explain(LOOKUP)).usesIndex("orders_pkey");
    db.execute("DELETE FROM orders WHERE id = 1");
    assertThat(db.explain(range).shape()).contains("orders");
  }

  @Test
  void soIsADatasetThatUndoesItOrThatWasNeverCloned() throws SQLException {
    Dataset production = standIn(LARGE_SHOP);
    Database uncloned = create(Dataset.empty());
    production.seed(uncloned.dataSource());

    assertRefused(() -> open(uncloned).explain(LOOKUP), "orders lacks its pages", "createDatabase");
    assertRefused(
        () ->
            create(
                source -> {
                  production.seed(source);
                  try (PgSession db = PgSession.open(source)) {
                    db.execute("ANALYZE orders");
                  }
                }),
        "lost the size of public.orders");
  }

  @Test
  void itIsMadeOnlyInOurDatabasesOnOurServers() {
    Dataset production = standIn(LARGE_SHOP);
    try (SharedServer shared = new SharedServer().marked();
        PostgresServer external = ServerSpec.external(shared.url()).start();
        PgSession theirs = shared.asOwner()) {
      PGSimpleDataSource unmarked = (PGSimpleDataSource) create(Dataset.empty()).dataSource();
      unmarked.setDatabaseName(shared.role);

      assertRefused(() -> external.createDatabase(production), "that planfacts started");
      assertRefused(() -> production.seed(unmarked), "only in a database of planfacts' own");
      assertThat(theirs.number("SELECT count(to_regclass('orders'))")).isZero();
    }
  }

  @Test
  void anOlderServerIsNamed() {
    try (PostgresServer older = ServerSpec.embedded("16").start()) {
      assertRefused(() -> older.createDatabase(standIn(LARGE_SHOP)), "-Dplanfacts.version=18");
    }
  }
}
