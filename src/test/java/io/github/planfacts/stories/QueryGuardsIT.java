package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Bind;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Three ways in which a check of a plan passes while the application is slow. */
@PlanTest(dataset = QueryGuardsIT.Tickets.class)
@DisplayName("Query guards")
@Needs(gigabytes = 1)
@Order(2)
class QueryGuardsIT {
  /** 100,000 tickets, one in a thousand open. */
  static final class Tickets implements Dataset {
    @Override
    public void seed(DataSource database) {
      try (PgSession db = PgSession.open(database)) {
        db.execute(
            """
            CREATE TABLE tickets (id bigint PRIMARY KEY, owner int, amount numeric, status text);
            INSERT INTO tickets SELECT g, g % 1000, g, CASE WHEN g % 1000 = 0 THEN 'open' ELSE 'done' END
            FROM generate_series(1, 100000) g;
            CREATE INDEX tickets_amount ON tickets (amount);
            CREATE INDEX tickets_owner ON tickets (owner, id);
            CREATE INDEX tickets_open ON tickets (id) WHERE status = 'open';
            ANALYZE tickets
            """);
      }
    }
  }

  /** The application: plain JDBC, as any framework ends up using it. */
  private static void query(Connection connection, String sql, Bind bind) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind.set(statement, 1);
      statement.executeQuery().close();
    }
  }

  /**
   * The guard's failure is the story's fact, so it must not be recorded as a broken claim of the
   * story's.
   */
  private static void assertGoesRed(String fact, Runnable guard, String saying) {
    Throwable failure = CompletableFuture.supplyAsync(() -> catchThrowable(guard::run)).join();
    assertThat(failure).as(fact).isInstanceOf(AssertionError.class).hasMessageContaining(saying);
    Story.note(fact + ":\n" + failure.getMessage());
  }

  @Nested
  @Order(1)
  @Claim(
      "From its fifth run pgjdbc prepares a statement on the server, and five runs later the server may"
          + " stop planning it for its binds. That generic plan cannot use a partial index whose"
          + " predicate is a bind, and an EXPLAIN with the bind never shows it.")
  class TenthExecution {
    static final String BY_STATUS = "SELECT sum(amount) FROM tickets WHERE status = ?";

    private Plan openTicketsAfter(int earlierRuns, CapturingDataSource source) throws SQLException {
      try (Connection connection = source.getConnection()) {
        for (int run = 0; run < earlierRuns; run++) {
          query(connection, BY_STATUS, (statement, index) -> statement.setString(index, "done"));
        }
        return source
            .capture(
                () ->
                    query(
                        connection,
                        BY_STATUS,
                        (statement, index) -> statement.setString(index, "open")))
            .plans()
            .get(0);
      }
    }

    @Test
    @DisplayName(
        "A prepared statement's ninth execution uses the partial index, and its tenth reads the table")
    @Answer(
        "The ninth execution uses the partial index ({scan using tickets_open}), and the"
            + " tenth reads the whole table ({scan of tickets}).")
    void captured(CapturingDataSource source) throws SQLException {
      assertThat(openTicketsAfter(8, source)).usesIndex("tickets_open");
      assertThat(openTicketsAfter(9, source)).usesSeqScanOn("tickets");
    }

    @Test
    @DisplayName("A guard finds a bad generic plan without ten executions, and a literal cures it")
    @Answer(
        "With a bind, the custom plan has {bound, custom plan: scan}, and the guard rejects"
            + " the generic plan. With a literal, the generic plan has"
            + " {literal, generic plan: scan}.")
    void guarded(PgSession db) {
      Consumer<PlanAssert> lookup = plan -> plan.looksUpByIndex("tickets");
      Guard bound =
          Guard.of(db, Sql.of(BY_STATUS, "open").named("bound"), lookup).holdsForCustomPlan();

      assertGoesRed(
          "What the guard says of the generic plan",
          bound::holdsForGenericPlan,
          "a bind proves nothing");
      Guard.of(db, Sql.of(BY_STATUS.replace("?", "'open'")).named("literal"), lookup).holds();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A double compared with a numeric column casts the column, and its index is lost. The"
          + " same query with the value written out uses the index, so a test of that query"
          + " proves nothing about the application.")
  class BindType {
    static final String BY_AMOUNT = "SELECT * FROM tickets WHERE amount = ?";

    @Test
    @DisplayName(
        "On a numeric column, setDouble reads the table, where setBigDecimal and a literal use the index")
    @Answer(
        "With setDouble the query reads the whole table ({scan of tickets}). With"
            + " setBigDecimal it searches the index ({lookup in tickets}), as it does with a"
            + " literal ({literal: lookup in tickets}).")
    void captured(CapturingDataSource source, PgSession db) throws SQLException {
      try (Connection connection = source.getConnection()) {
        Capture asDouble =
            source.capture(
                () ->
                    query(
                        connection,
                        BY_AMOUNT,
                        (statement, index) -> statement.setDouble(index, 10)));
        Capture asDecimal =
            source.capture(
                () ->
                    query(
                        connection,
                        BY_AMOUNT,
                        (statement, index) -> statement.setBigDecimal(index, BigDecimal.TEN)));

        assertThat(db.explain(Sql.of(BY_AMOUNT.replace("?", "10.0")).named("literal")))
            .looksUpByIndex("tickets");
        assertThat(asDecimal).looksUpByIndex("tickets");
        assertThat(asDouble).plansOn("tickets", plan -> plan.usesSeqScanOn("tickets"));
        assertGoesRed(
            "What a guard says of setDouble",
            () -> assertThat(asDouble).looksUpByIndex("tickets"),
            "amount is cast from numeric to double precision");
      }
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "\"No Seq Scan\" sounds like a guard. But with ORDER BY and LIMIT, a query that loses its index"
          + " walks the primary key and filters, which is no Seq Scan, and may read as much.")
  class GuardingNothing {
    final Sql newest =
        Sql.of("SELECT * FROM tickets WHERE owner = ? ORDER BY id DESC LIMIT 10", 7)
            .named("newest");

    @Test
    @DisplayName("A guard against Seq Scans still holds when the query has lost its index")
    @Answer(
        "Without its index the query takes {no index: scan} and throws"
            + " {no index: rows removed by filter} away, yet the guard holds. With its index it"
            + " takes {newest, custom plan: scan}.")
    void weak(PgSession db) {
      Guard weak = Guard.of(db, newest, plan -> plan.hasNoSeqScanOn("tickets")).holds();

      assertThat(db.explainAnalyze(newest.withoutIndex("tickets_owner").named("no index")))
          .usesIndexScan("tickets_pkey")
          .hasRowsRemovedByFilter(9_984);
      assertGoesRed(
          "What failsWithout says of this guard",
          () -> weak.failsWithout("tickets_owner"),
          "guards nothing");
    }

    @Test
    @DisplayName(
        "A guard that asks for a lookup notices a lost index, and its plan survives ANALYZE")
    @Answer(
        "The guard holds for {newest, custom plan: scan}. Without that index the plan has"
            + " {newest, without tickets_owner: scan}, which the guard rejects.")
    void strong(PgSession db) {
      Guard.of(db, newest, plan -> plan.looksUpByIndex("tickets"))
          .holds()
          .failsWithout("tickets_owner")
          .survivesAnalyze(3);
    }
  }
}
