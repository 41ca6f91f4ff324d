package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.trial.Trial;
import io.github.planfacts.support.Shell;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SizesLoseNothingTest extends OnSmallShop {
  private static final Sql STATE =
      Sql.of(
          """
          SELECT (SELECT string_agg(concat_ws(' ', c.xmin, relfilenode, relpages, reltuples), ',' ORDER BY oid) FROM pg_class c WHERE oid >= 16384),
            (SELECT md5(string_agg(s::text, '' ORDER BY attname, tablename)) FROM pg_stats s WHERE schemaname = 'public'),
            (SELECT string_agg(name, ',' ORDER BY name) FROM pg_ls_dir('global') AS name WHERE name !~ '^pg_|_(fsm|vm)$'),
            (SELECT count(*) FROM pg_largeobject_metadata), (SELECT md5(string_agg(o::text, '' ORDER BY id)) FROM orders o),
            current_setting('role'), current_setting('lock_timeout'), current_setting('jit')
          """);

  private final Sql sized = LOOKUP.at(Sizes.assumed());

  @Test
  void nothingStaysOfAPlanAFindingOrAFailure() {
    db.execute(
        "CREATE FUNCTION refuse() RETURNS int LANGUAGE sql STABLE AS 'SELECT (1 / count(*))::int FROM orders'");
    List<List<String>> before = db.rowsAsText(STATE);

    db.explain(sized);
    assertThat(
            Audit.of(db)
                .findings(
                    Sql.of("DELETE FROM orders WHERE id > 1 AND lower(note) = 'x'")
                        .at(Sizes.assumed())))
        .hasSize(1);
    assertThatThrownBy(
            () -> db.explain(Sql.of("SELECT FROM orders WHERE id = refuse()").at(Sizes.assumed())))
        .hasMessageContaining("division by zero");

    assertThat(db.rowsAsText(STATE)).isEqualTo(before);
    db.execute("CREATE EXTENSION amcheck; SELECT bt_index_parent_check('orders_pkey', true)");
    assertThat(db.rows(Sql.of("SELECT FROM orders WHERE id > 0").with("enable_seqscan", "off")))
        .hasSize(10);
  }

  @Test
  void theCallersTransactionRoleAndRowsGoOn() {
    db.execute(
        "BEGIN; CREATE TABLE mine (id int PRIMARY KEY); INSERT INTO mine VALUES (1); DELETE FROM orders WHERE id = 1; SET LOCAL ROLE pg_read_all_data");

    for (int factor = 1; factor < 4; factor++) {
      assertThat(
              db.explain(Sql.of("TABLE mine").at(Sizes.assumed()).afterGrowth("mine", factor))
                  .root()
                  .number("Plan Rows"))
          .hasValue(factor * 1e6);
    }
    assertThat(db.rowsAsText(Sql.of("SHOW role"))).containsExactly(List.of("pg_read_all_data"));
    db.execute("COMMIT");
    assertThat(db.number("SELECT count(*) FROM mine, orders")).isEqualTo(9);
  }

  @Test
  void aTrialCannotCommitAndOthersReadAndWriteMeanwhile() throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      assertThatThrownBy(
              () ->
                  Trial.ofPlan(
                      connection,
                      sized,
                      trial -> {
                        db.execute("SET lock_timeout = 1; UPDATE orders SET note = 'meanwhile'");
                        assertThat(db.bytes("orders")).isEqualTo(8192);
                        Jdbc.execute(connection, "COMMIT");
                        return trial;
                      }))
          .hasMessageContaining("cannot be committed");
    }
    assertThat(db.number("SELECT count(*) FROM orders WHERE note = 'meanwhile'")).isEqualTo(10);
    assertThat(
            db.number(
                "SELECT count(*) FROM pg_ls_dir('global') AS name WHERE name ~ '^(planfacts|4[0-9]{9})'"))
        .isZero();
  }

  @Test
  void theApplicationWinsEveryLockAndATrialThenGoesOn() throws Exception {
    Sql join = Sql.of("SELECT FROM countries c JOIN orders ON c.id = country").at(Sizes.assumed());
    try (PgSession app = PgSession.open(database.dataSource())) {
      app.execute("BEGIN; SET LOCAL deadlock_timeout = 20; LOCK orders");
      CompletableFuture<Plan> waiting = CompletableFuture.supplyAsync(() -> db.explain(join));
      Pause.of(Duration.ofMillis(200));
      app.execute("LOCK countries; COMMIT");

      assertThat(waiting.get().root().number("Plan Rows").orElseThrow()).isGreaterThan(100_000);
    }
  }

  @Test
  void sessionsPlanTheSameTableSideBySide() {
    assertThat(
            IntStream.rangeClosed(1, 4)
                .mapToObj(
                    factor ->
                        CompletableFuture.supplyAsync(
                            () -> {
                              try (PgSession own = PgSession.open(database.dataSource())) {
                                return own.explain(
                                        Sql.of("TABLE orders")
                                            .at(Sizes.assumed())
                                            .afterGrowth("orders", factor))
                                    .root()
                                    .number("Plan Rows")
                                    .orElseThrow();
                              }
                            },
                            task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join))
        .containsExactly(1e6, 2e6, 3e6, 4e6);
  }

  @Test
  void anIndexThatTheCallersSnapshotMissesStopsTheTrial() {
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    try (PgSession other = PgSession.open(database.dataSource())) {
      other.execute("CREATE INDEX ON orders (note)");
    }

    assertThatThrownBy(() -> db.explain(sized))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Their indexes may have changed");
  }

  @Test
  void aDatabaseThatLooksRealIsRefusedUnlessAllowed() {
    db.execute("CREATE TABLE ledger AS SELECT generate_series(1, 100001) AS id");
    assertThatThrownBy(() -> rows("TABLE ledger", Sizes.assumed()))
        .hasMessageContaining("ledger has over 100,000 rows");
    db.execute("ANALYZE ledger");

    assertThatThrownBy(() -> db.explain(sized))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("ledger has over 100,000 rows", "onRealData()");
    try (PgSession app = ordinary()) {
      assertThatThrownBy(() -> app.explain(sized))
          .hasMessageContaining("ledger has over 100,000 rows");
    }
    assertThat(rows("TABLE ledger", Sizes.assumed().onRealData())).isEqualTo(1_000_000);
  }

  @Test
  void aTerabyteTakesNoDisk() throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      String global = Jdbc.text(connection, "SHOW data_directory") + "/global";
      Sql huge = sized.afterGrowth("orders", 14_000);

      List<Long> bytes =
          Trial.ofPlan(
              connection,
              huge,
              trial ->
                  List.of(
                      Jdbc.number(connection, "SELECT pg_relation_size('orders')"),
                      1024 * Long.parseLong(Shell.run("du", "-sk", global).split("\\s", -1)[0])));

      assertThat(bytes.get(0)).isGreaterThan(1_000_000_000_000L);
      assertThat(bytes.get(1)).isLessThan(2_000_000);
    }
  }
}
