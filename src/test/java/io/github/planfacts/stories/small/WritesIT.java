package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.megabytes;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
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
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/**
 * Short lessons on what deletes, loads and updates cost, under PostgreSQL's default planner
 * settings. Run one with {@code ./mvnw verify -DskipUnitTests -Dit.test='WritesIT$ForeignKey'}.
 */
@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@DisplayName("Small measurements: changes")
@Tag(Figures.TAG)
@Needs(gigabytes = 4)
class WritesIT {
  @Nested
  @Order(1)
  @PlanTest(dataset = ForeignKey.Families.class, version = Figures.VERSION, source = Figures.SOURCE)
  @Claim(
      "A foreign key does not index its column. To delete a parent, a trigger looks for its children,"
          + " and without an index it reads the whole child table, once for each parent. The"
          + " statement's plan shows none of that.")
  class ForeignKey {
    /** 10,000 parents with 100 children each. */
    static final class Families implements Dataset {
      @Override
      public void seed(DataSource database) {
        try (PgSession db = PgSession.open(database)) {
          db.execute(
              """
            CREATE TABLE parent (id int PRIMARY KEY) WITH (autovacuum_enabled = off);
            CREATE TABLE child (id int, parent_id int) WITH (autovacuum_enabled = off);
            INSERT INTO parent SELECT generate_series(1, 10000);
            INSERT INTO child SELECT g, g % 10000 + 1 FROM generate_series(1, 1000000) g;
            ALTER TABLE child ADD FOREIGN KEY (parent_id) REFERENCES parent ON DELETE CASCADE
            """);
          db.execute("CREATE INDEX child_parent ON child (parent_id)");
          db.execute("VACUUM ANALYZE parent, child");
        }
      }
    }

    private static Sql indexed(int parents) {
      return Sql.of("DELETE FROM parent WHERE id <= ?", parents).named("index");
    }

    private static Sql unindexed(int parents) {
      return indexed(parents).withoutIndex("child_parent").named("no index");
    }

    @Test
    @DisplayName(
        "Without an index on a foreign key, deleting 200 parents scans the children 200 times")
    @Answer(
        "Without the index the delete makes {no index: sequential scans} of the whole child"
            + " table and reads {no index: children read}, against {index: children read} with it.")
    void counters(PgSession db) {
      Plan[] plan = new Plan[1];
      Work without = db.work(() -> plan[0] = db.explainAnalyze(unindexed(200)));
      Work with = db.work(() -> db.explainAnalyze(indexed(200)));

      assertThatFigure("no index: sequential scans", without.seqScans("child"), "scans")
          .isEqualTo(200);
      assertThatFigure("no index: children read", without.rowsRead("child"), "rows")
          .isEqualTo(198_010_000);
      assertThatFigure("index: sequential scans", with.seqScans("child"), "scans").isEqualTo(0);
      assertThatFigure("index: index scans", with.indexScans("child"), "scans").isEqualTo(200);
      assertThatFigure("index: children read", with.rowsRead("child"), "rows").isEqualTo(20_000);
      // The plan counts less than one scan of the children; the server counts 200.
      long pages = db.pages("child");
      assertThat(plan[0]).hasBuffersAtMost(pages / 2);
      assertThatFigure(
              "no index: blocks of the children",
              without.blocksHit("child") + without.blocksRead("child"),
              "blocks")
          .isAtLeast(200 * pages);
    }

    @Test
    @DisplayName(
        "With an index on the foreign key, a cascading delete is at least ten times as fast")
    @Answer(
        "The delete is {index against no index: speed-up} as fast with the index as without it.")
    @Published(fact = "index against no index: speed-up", value = "277")
    @Timed
    void time(PgSession db) {
      Timing timing = Timing.of(db, indexed(10), unindexed(10));

      Story.note(
          "Timed on 10 parents, where the source deletes 200. Both times grow with their number.");
      assertThat(timing.faster("index", "no index", 10)).holds();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "Each INSERT sent as text costs a round trip, a parse and a plan, so an INSERT of a"
          + " thousand rows is cheaper than a thousand INSERTs of one. COPY is a single"
          + " statement, and also logs a page of rows in one WAL record, which halves the WAL.")
  class LoadMethods {
    private static final String COPY = "COPY";
    private static final String BATCHES = "1,000 rows an INSERT";
    private static final String SINGLE = "1 row an INSERT";

    @BeforeEach
    void createTable(PgSession db) {
      db.execute(
          "CREATE TABLE IF NOT EXISTS loaded (id bigint, note text) WITH (autovacuum_enabled = off)");
    }

    @Test
    @DisplayName("The same rows take one COPY or many INSERTs, and COPY writes about half the WAL")
    @Answer(
        "The load takes {COPY: statements} by COPY, {1,000 rows an INSERT: statements} in"
            + " batches and {1 row an INSERT: statements} row by row. COPY writes {COPY: WAL} of"
            + " WAL, against {1 row an INSERT: WAL} for the INSERTs.")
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
      assertThatFigure(method + ": WAL", megabytes(work.walBytes()), Figures.MILLION_BYTES)
          .isEqualTo(walMegabytes);
    }

    @Test
    @DisplayName("COPY loads faster than batches of INSERTs, and batches faster than single rows")
    @Answer(
        "COPY is {COPY against 1,000 rows an INSERT: speed-up} as fast as batches, and"
            + " batches are {1,000 rows an INSERT against 1 row an INSERT: speed-up} as fast as"
            + " single rows.")
    @Published(fact = "COPY against 1,000 rows an INSERT: speed-up", value = "3.4")
    @Published(fact = "COPY against 1 row an INSERT: speed-up", value = "54")
    @Timed
    void time(PgSession db, DataSource database) throws SQLException {
      try (Connection connection = database.getConnection()) {
        Timing timing =
            Timing.of(
                List.of(COPY, BATCHES, SINGLE).stream()
                    .map(method -> Variant.of(method, load(connection, method, 5_000, 1)))
                    .map(variant -> variant.after(() -> db.execute("TRUNCATE loaded")))
                    .toArray(Variant[]::new));

        Story.note("Timed on 5,000 rows, where the source loads 200,000.");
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

  @Nested
  @Order(3)
  @Claim(
      "An UPDATE writes a new version of each row and leaves the old one, so updating every row"
          + " doubles the table. VACUUM then empties the first half. It can cut off only the end of a file,"
          + " so the table does not shrink, but the next UPDATE reuses the space.")
  class UpdateBloat {
    private static final String UPDATE_ALL = "UPDATE orders SET amount = amount + 1";

    @Test
    @DisplayName(
        "Updating every row doubles a table once with VACUUM between updates, and grows it again without")
    @Answer(
        "The first UPDATE takes the table from {before: pages} to {after UPDATE: pages}."
            + " After VACUUM a second leaves it at {after a second UPDATE: pages}, and a third"
            + " without VACUUM takes it to {after a third, without VACUUM: pages}.")
    @Published(fact = "before: size", value = "202.5")
    @Published(fact = "after UPDATE: size", value = "404.7")
    @Published(fact = "after VACUUM: size", value = "404.7")
    @Published(fact = "after a second UPDATE: size", value = "404.7")
    void size(PgSession db) {
      Orders.createUnlogged(db);
      Story.note(
          "As in the source, these sizes include the table's maps of free space and visibility.");
      assertTable(db, "before", Orders.PAGES, 202.4);

      db.execute(UPDATE_ALL);
      assertTable(db, "after UPDATE", 49_383, 404.7);

      db.vacuum("orders");
      assertTable(db, "after VACUUM", 49_383, 404.7);

      db.execute(UPDATE_ALL);
      assertTable(db, "after a second UPDATE", 49_383, 404.7);

      db.execute(UPDATE_ALL);
      assertThatFigure("after a third, without VACUUM: pages", db.pages("orders"), "pages")
          .isAtLeast(74_000);
    }

    private static void assertTable(PgSession db, String when, long pages, double megabytes) {
      assertThatFigure(when + ": pages", db.pages("orders"), "pages").isEqualTo(pages);
      assertThatFigure(
              when + ": size",
              megabytes(db.number("SELECT pg_table_size('orders')")),
              Figures.MILLION_BYTES)
          .isEqualTo(megabytes);
    }
  }
}
