package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.megabytes;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Work;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@Claim(
    "Each INSERT sent as text costs a round trip, a parse and a plan, so a thousand rows in"
        + " each beats one. COPY is a single statement, and also logs a page of rows in one WAL"
        + " record, which halves the WAL.")
abstract class LoadMethodsStory {
  private static final String COPY = "COPY";
  private static final String BATCHES = "1,000 rows an INSERT";
  private static final String SINGLE = "1 row an INSERT";

  @BeforeEach
  void createTable(PgSession db) {
    db.execute(
        "CREATE TABLE IF NOT EXISTS loaded (id bigint, note text) WITH (autovacuum_enabled = off)");
  }

  @Test
  @DisplayName("The same 200,000 rows take 1, 200 or 200,000 statements, and COPY half the WAL")
  void counters(PgSession db, DataSource database) {
    assertLoad(db, database, COPY, 1, 10.2);
    assertLoad(db, database, BATCHES, 200, 19.3);
    assertLoad(db, database, SINGLE, 200_000, 19.3);
  }

  private static void assertLoad(
      PgSession db, DataSource database, String method, int statements, double walMegabytes) {
    db.execute("TRUNCATE loaded");
    Work work =
        db.work(
            () -> {
              try (Connection connection = database.getConnection()) {
                // Round trips change no counter, and would be most of this test's time.
                load(connection, method, 200_000, 200).run();
              }
            });

    // A row's cmin is the number of the statement, within its transaction, that wrote it.
    long commands = db.number("SELECT count(DISTINCT cmin::text) FROM loaded");
    assertThatFigure(method + ": rows", db.number("SELECT count(*) FROM loaded"), "rows")
        .isEqualTo(200_000);
    assertThatFigure(method + ": statements", commands, "statements").isEqualTo(statements);
    assertThatFigure(method + ": WAL", megabytes(work.walBytes()), "MB").isEqualTo(walMegabytes);
  }

  @Test
  @DisplayName("COPY is faster than batches, and batches than single rows")
  @Published(fact = "COPY against 1,000 rows an INSERT: speed-up", value = "3.4")
  @Published(fact = "COPY against 1 row an INSERT: speed-up", value = "54")
  void time(PgSession db, DataSource database) throws SQLException {
    try (Connection connection = database.getConnection()) {
      Timing timing =
          Timing.of(
              List.of(COPY, BATCHES, SINGLE).stream()
                  .map(method -> Variant.of(method, load(connection, method, 20_000, 1)))
                  .map(variant -> variant.after(() -> db.execute("TRUNCATE loaded")))
                  .toArray(Variant[]::new));

      Story.note("Timed on 20,000 rows, a tenth of the published load.");
      assertThat(timing.faster(COPY, BATCHES)).holds();
      assertThat(timing.faster(BATCHES, SINGLE, 2)).holds();
      timing.report(COPY, SINGLE);
    }
  }

  /**
   * One transaction, sent as text as psql would send it. The text is made before the action runs.
   */
  private static Action load(Connection connection, String method, int rows, int insertsPerTrip) {
    if (method.equals(COPY)) {
      String data = rows(0, rows, "%d\t%032x\n", "");
      return () ->
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn("COPY loaded FROM STDIN", new StringReader(data));
    }
    int each = method.equals(BATCHES) ? 1_000 : 1;
    List<String> inserts =
        IntStream.range(0, rows / each)
            .mapToObj(
                n -> "INSERT INTO loaded VALUES " + rows(n * each, each, "(%d, '%032x')", ","))
            .toList();
    return () -> {
      try (Statement statement = connection.createStatement()) {
        statement.execute("BEGIN");
        for (int sent = 0; sent < inserts.size(); sent += insertsPerTrip) {
          statement.execute(String.join(";", inserts.subList(sent, sent + insertsPerTrip)));
        }
        statement.execute("COMMIT");
      }
    };
  }

  private static String rows(int first, int count, String format, String separator) {
    return IntStream.range(first, first + count)
        .mapToObj(id -> String.format(Locale.ROOT, format, id, id))
        .collect(Collectors.joining(separator));
  }
}
