package io.github.planfacts.benchmark;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.OnItems;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.BaseConnection;

/** What guarding a query costs, each against the bare JDBC that does the same work. */
class GuardBenchmark extends OnItems {
  private static final String LOOKUP = "SELECT * FROM t WHERE id = ?";
  private static final int TURNS = 15;

  /**
   * The mean microseconds of each action, in turns that alternate. The first five are a warm-up.
   */
  static void compare(String what, int calls, Action ours, Action reference, double target)
      throws Exception {
    List<Double> ofOurs = new ArrayList<>();
    List<Double> ofReference = new ArrayList<>();
    for (int turn = 0; turn < TURNS + 5; turn++) {
      ofOurs.add(micros(calls, ours));
      ofReference.add(micros(calls, reference));
    }
    Target.report(
        what,
        ofOurs.subList(5, ofOurs.size()),
        ofReference.subList(5, ofOurs.size()),
        "µs",
        target);
  }

  /** Both sides run on one connection, since two backends may sit on different cores. */
  static PgSession sessionOn(Connection raw) {
    return PgSession.open(
        (DataSource)
            Proxy.newProxyInstance(
                GuardBenchmark.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (source, method, arguments) -> raw));
  }

  private static double micros(int calls, Action action) throws Exception {
    long start = System.nanoTime();
    for (int call = 0; call < calls; call++) {
      action.run();
    }
    return (double) (System.nanoTime() - start) / 1e3 / calls;
  }

  @ParameterizedTest
  @CsvSource({"a guard, id = ?", "a guard on an index of two keys, k = ? AND status = 'done'"})
  void aGuardAgainstARawExplain(String what, String condition) throws Exception {
    db.execute("CREATE INDEX ON t (k, status)");
    String lookup = "SELECT * FROM t WHERE " + condition;
    Connection raw = database.dataSource().getConnection();
    try (PgSession session = sessionOn(raw)) {
      compare(
          what + " against a raw EXPLAIN",
          500,
          () -> assertThat(session.explain(lookup, 7)).looksUpByIndex("t"),
          () -> Jdbc.text(raw, "EXPLAIN (FORMAT JSON) " + lookup, 7),
          3);
    }
  }

  @Test
  void aWrappedSourceThatIsNotCapturing() throws Exception {
    // Both on one connection, since two backends may sit on different cores.
    try (Connection wrapped = CapturingDataSource.wrap(database.dataSource()).getConnection()) {
      Connection bare = wrapped.unwrap(BaseConnection.class);
      compare(
          "an idle wrapper against none",
          3_000,
          () -> Jdbc.text(wrapped, LOOKUP, 7),
          () -> Jdbc.text(bare, LOOKUP, 7),
          1.05);
    }
  }

  @Test
  void tenTimesThePartitions() throws Exception {
    partition("small", 500);
    partition("large", 5_000);

    compare(
        "a guard on 5,000 partitions against ten on 500",
        1,
        () -> guard("large", 5_000),
        () -> IntStream.range(0, 10).forEach(run -> guard("small", 500)),
        1.25);
  }

  private void guard(String table, int partitions) {
    assertThat(db.explain("SELECT * FROM " + table + " WHERE k = 1"))
        .scansPartitions(table, partitions)
        .usesSeqScanOn(table);
  }

  private void partition(String table, int partitions) {
    db.execute("CREATE TABLE " + table + " (id int, k int) PARTITION BY LIST (id)");
    for (int id = 0; id < partitions; id++) {
      db.execute("CREATE TABLE %s_%s PARTITION OF %1$s FOR VALUES IN (%2$s)".formatted(table, id));
    }
    db.execute("INSERT INTO " + table + " VALUES (1, 1)");
  }
}
