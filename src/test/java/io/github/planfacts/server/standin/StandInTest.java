package io.github.planfacts.server.standin;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.support.Dumps.LARGE_SHOP;
import static io.github.planfacts.support.OnScripts.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.guard.Guard;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.sizes.BtreeSkeleton;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Console;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Eventually;
import io.github.planfacts.support.OnStandIn;
import io.github.planfacts.support.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a stand-in has of its original. */
class StandInTest extends OnStandIn {
  private static final Sql LOOKUP = Sql.of("SELECT * FROM orders WHERE customer = ?", 7);

  @Test
  void everyCloneHasTheSizesAndNeitherRowsNorDisk() {
    Dataset dataset = standIn(LARGE_SHOP);
    PgSession elsewhere = open(create(Dataset.empty()));
    long before = kilobytesOnDisk(elsewhere);

    for (PgSession db : List.of(open(create(dataset)), open(create(dataset)))) {
      assertThat(List.of("orders", "visits_1", "visits", "orders_pkey", "totals", "countries"))
          .map(db::pages)
          .containsExactly(13_107_200L, 131_073L, 531_073L, 2_741_000L, 100L, 1L);
      assertThat(db.explain("TABLE visits").root().number("Plan Rows")).hasValue(1.2e8);
      assertThat(db.rows(LOOKUP)).isEmpty();
      assertThat(db.rows(Sql.of("TABLE totals"))).isEmpty();
      Guard.of(db, LOOKUP, plan -> plan.looksUpByIndex("orders"))
          .holds()
          .failsWithout("orders_customer");
    }
    assertThat(kilobytesOnDisk(elsewhere) - before).isLessThan(30_000);
  }

  @Test
  void theAllVisibleShareDecidesWhatAnIndexOnlyScanCosts() {
    Sql covered = Sql.of("SELECT customer FROM orders WHERE customer = 7");
    PgSession unvacuumed = open(create(standIn(LARGE_SHOP.replace("'12000000'", "'0'"))));

    assertThat(largeShop().explain(covered).root().number("Total Cost").orElseThrow())
        .isLessThan(unvacuumed.explain(covered).root().number("Total Cost").orElseThrow() / 3);
  }

  @Test
  void itsIndexesAreTallAndSoundAndTakeRows() {
    PgSession db = largeShop();
    db.execute("CREATE EXTENSION pageinspect; CREATE EXTENSION amcheck");

    assertThat(db.number("SELECT fastlevel FROM bt_metap('orders_pkey')")).isEqualTo(3);
    db.execute("SELECT bt_index_parent_check('orders_pkey')");
    db.execute("INSERT INTO orders SELECT g, g % 10 FROM generate_series(1, 5000) g");
    db.execute("SELECT bt_index_parent_check('orders_pkey', false, true)");
    assertThat(db.rows(LOOKUP)).hasSize(500);
  }

  @ParameterizedTest
  @CsvSource({
    "g, 4, 300",
    "g, 4, 500",
    "g, 4, 90000",
    "g, 4, 130000",
    "md5(g::text), 33, 9000",
    "md5(g::text), 33, 20000"
  })
  void heightAndSizeAreThoseOfARealIndex(String key, int width, int rows) {
    PgSession db = open(create(Dataset.empty()));
    db.execute(
        "CREATE EXTENSION pageinspect; CREATE TABLE t AS SELECT %s AS k FROM generate_series(1, %s) g; CREATE INDEX i ON t (k)"
            .formatted(key, rows));

    assertThat((long) BtreeSkeleton.height(db.pages("i"), width, 8192))
        .isEqualTo(db.number("SELECT level FROM bt_metap('i')"));
    assertThat((double) BtreeSkeleton.pages(rows, width, 8192))
        .isBetween(db.pages("i") * 0.98 - 1, db.pages("i") * 1.02 + 1);
  }

  @Test
  void aMigrationAfterTheDumpGetsAnIndexOfEstimatedSize() {
    Dataset production = standIn(LARGE_SHOP);
    Dataset migrated =
        source -> {
          production.seed(source);
          try (PgSession db = PgSession.open(source)) {
            db.execute(
                "CREATE INDEX orders_total ON orders (total); CREATE TABLE history AS SELECT 1");
            db.execute(
                "INSERT INTO countries VALUES (1); ALTER TABLE orders ADD region int; CREATE INDEX lowered ON orders (lower(status))");
          }
        };

    assertThat(Console.during(() -> create(migrated)))
        .contains(
            "orders_total, so its size is an estimate",
            "public.orders.region",
            "expression of public.lowered",
            "table public.history",
            "put in public.countries are removed");
    PgSession db = open(create(migrated));
    assertThat(db.pages("orders_total")).isBetween(2_700_000L, 2_800_000L);
    assertThat(db.explain("SELECT * FROM orders WHERE total = 5")).usesIndex("orders_total");
    assertThat(rows(db, "TABLE countries")).isEmpty();
    assertThat(rows(db, "TABLE history")).containsExactly("1");
  }

  @Test
  void autovacuumLeavesItAlone() {
    ServerSpec eager =
        ServerSpec.embedded(TestServer.VERSION)
            .with("autovacuum", "on")
            .with("autovacuum_naptime", "1")
            .with("autovacuum_analyze_threshold", "0")
            .with("autovacuum_analyze_scale_factor", "0");
    try (PostgresServer server = eager.start();
        Database database = server.createDatabase(standIn(LARGE_SHOP))) {
      try (PgSession writer = PgSession.open(database.dataSource())) {
        writer.execute("INSERT INTO countries VALUES (1); CREATE TABLE control AS SELECT 1");
      }
      try (PgSession db = PgSession.open(database.dataSource())) {
        Eventually.holds(
            () -> db.number("SELECT reltuples FROM pg_class WHERE relname = 'control'") == 1);

        assertThat(db.explain("TABLE countries").root().number("Plan Rows")).hasValue(200);
        assertThat(db.explain(LOOKUP)).usesIndex("orders_customer");
        assertThat(rows(db, "SELECT reloptions FROM pg_class WHERE relname = 'orders'"))
            .containsExactly("{fillfactor=90,autovacuum_enabled=false}");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          LOCALE_PROVIDER = libc LOCALE = 'C'                       | {B,a} | true  |
          LOCALE_PROVIDER = libc LOCALE = 'en_US.UTF-8'             | {a,b} | false |
          LC_COLLATE = 'English_United States.1252' LC_CTYPE = 'C'  | {a,b} | false | lacks the locale English
          LOCALE_PROVIDER = icu LOCALE = 'C' ICU_LOCALE = 'de-DE'   | {a,b} | false |
                                                                    | {a,B} | false | Dump with --create
                                                                    | {B,a} | false | histograms are in byte order
          """)
  void itSortsTextAsItsOriginalDoes(
      String locale, String histogram, boolean serves, String remark) {
    Dataset dataset =
        standIn(
            (locale == null ? "" : "CREATE DATABASE p WITH ENCODING = 'UTF8' " + locale + ";\n")
                + names(histogram));

    assertThat(Console.during(() -> create(dataset))).contains(remark == null ? "" : remark);
    assertThat(
            open(create(dataset))
                .explain("SELECT * FROM t WHERE name LIKE 'zebra%'")
                .shape()
                .contains("t_pkey"))
        .isEqualTo(serves);
  }

  @ParameterizedTest
  @CsvSource({"'{B,a}', serves LIKE", "'{a,B}', not in byte order"})
  void itStaysInCIfAskedAndIfItsHistogramsAllow(String histogram, String remark) {
    Dataset dataset = Dataset.inLocale("C", standIn(names(histogram)));

    assertThat(Console.during(() -> create(dataset))).contains(remark);
  }

  private static String names(String histogram) {
    return "CREATE TABLE t (name text PRIMARY KEY);\n"
        + Dumps.size("t", 10_000, 1e6, 0)
        + Dumps.size("t_pkey", 5_000, 1e6, 0)
        + Dumps.column(
            "t", "name", 20, -1, ", 'histogram_bounds', '%s'::text".formatted(histogram));
  }

  @Test
  void itTakesTheDatabasesSettingsAndTellsWhatTheDumpLacks() {
    Dataset dataset =
        standIn(
            LARGE_SHOP.replace("180006", "160004")
                + Dumps.column("orders", "total", 8, -0.5, ", 'histogram_bounds', '{a,b}'::text")
                + """
                ALTER DATABASE production SET random_page_cost TO '1.1';
                CREATE TABLE unread (id int);
                CREATE FUNCTION newest() RETURNS int STABLE LANGUAGE sql AS 'SELECT max(id) FROM unread';
                CREATE STATISTICS pair ON customer, status FROM orders;
                INSERT INTO countries VALUES (1);
                COPY countries FROM stdin;
                2\tsecret
                \\.
                ANALYZE;
                """);

    assertThat(Console.during(() -> create(dataset)))
        .contains(
            "Passed over rows",
            "and 2 more",
            "table public.unread,",
            "function public.newest,",
            "extended statistics pair")
        .contains("The server warned", "is of PostgreSQL 16");
    PgSession db = open(create(dataset));
    assertThat(rows(db, "SELECT count(*), current_setting('random_page_cost') FROM countries"))
        .containsExactly("0|1.1");
  }

  @Test
  void aDumpThatWasCutOffIsRefused() {
    assertThatThrownBy(() -> create(standIn("-- PostgreSQL database dump\n" + LARGE_SHOP)))
        .hasMessageContaining("it was cut off");
  }

  @Test
  void aDumpThatCannotMakeOneSaysHowToDump() {
    String table = "CREATE TABLE t (id int);\n";
    for (String[] dump :
        new String[][] {
          {table, "has no statistics"},
          {Dumps.size("t", 1, 1, 0), "no tables for them"},
          {table + Dumps.size("t", 0, -1, 0), "no table has rows"}
        }) {
      assertThatThrownBy(() -> create(standIn(dump[0])))
          .hasMessageContainingAll(dump[1], "pg_dump --no-data --statistics");
    }
  }
}
