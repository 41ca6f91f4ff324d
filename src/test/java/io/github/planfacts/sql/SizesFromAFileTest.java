package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.server.Database;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.TestServer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SizesFromAFileTest extends OnSmallShop {
  private static final String OPEN = "SELECT * FROM orders WHERE status = 'open'";
  private static String plain;

  @BeforeAll
  static void exportOnce() {
    plain = export("", "SET random_page_cost = 1.5");
  }

  private List<String> notes(String statement, Sizes sizes) {
    return PlanOrigin.notesOf(db.explain(Sql.of(statement).at(sizes)));
  }

  @Test
  void rowsAndSettingsAreProductions() {
    Sql all = Sql.of("TABLE orders").at(sizes(plain));

    assertThat(rows("TABLE orders", sizes(plain))).isEqualTo(20_000);
    assertThat(rows("SELECT FROM orders WHERE stage = 'paid'", sizes(plain))).isEqualTo(1);
    assertThat(db.explain(all).settings()).containsOnly(Map.entry("random_page_cost", "1.5"));
    assertThat(db.explain(all.with("random_page_cost", "9")).settings())
        .containsEntry("random_page_cost", "9");
    assertThat(notes("TABLE orders", sizes(plain))).isEmpty();
  }

  @Test
  void withoutValuesAPlanIsForATypicalOneAndSaysWhenThatMatters() {
    assertThat(rows(OPEN, sizes(plain))).isEqualTo(10_000);
    assertThat(notes(OPEN, sizes(plain)))
        .singleElement()
        .asString()
        .contains("a typical value of orders.status", "skewed");
    assertThat(notes(OPEN + " AND id = 5", sizes(plain))).isEmpty();

    Sizes kept = sizes(export(" orders.status, nothing.*"));
    assertThat(rows(OPEN, kept)).isEqualTo(40);
    assertThat(notes(OPEN, kept)).isEmpty();
  }

  @Test
  void noValueLeavesByDefault() {
    String types =
        "text varchar(20) char(20) name bytea json jsonb xml text[] tsvector int bigint numeric float8 money oid int[] int8range date timestamp interval uuid inet point word pair";
    Map<String, String> values =
        Map.of(
            "jsonb",
            "\"7171717\"",
            "text[]",
            "{7171717}",
            "int[]",
            "{7171717}",
            "int8range",
            "[7171717,)",
            "date",
            "7171-01-01",
            "timestamp",
            "7171-01-01",
            "uuid",
            "71717171-7171-7171-7171-717171717171",
            "inet",
            "7171::1",
            "point",
            "(7171717,1)",
            "pair",
            "(7171717,1)");
    String columns =
        Stream.of(types.split(" ", -1))
            .map(
                type ->
                    "'%s'::%s AS \"c %<s\""
                        .formatted(
                            values.getOrDefault(
                                type, type.equals("interval") ? "7171 days" : "7171717"),
                            type))
            .collect(Collectors.joining(", "));
    db.execute(
        """
        CREATE DOMAIN word AS text; CREATE TYPE pair AS (a text, b int);
        CREATE TABLE secrets AS SELECT %s, '7171717 ' || g AS varied, g %% 2 = 0 AS flag FROM generate_series(1, 64) g;
        CREATE INDEX expressions ON secrets (lower(varied), (varied || '7171717')) WHERE "c text" <> 'not 7171717';
        CREATE INDEX more_expressions ON secrets (upper(varied));
        CREATE STATISTICS extended ON "c text", varied, (lower(varied)) FROM secrets;
        CREATE TABLE parts (k text DEFAULT '7171717' CHECK (k <> 'x7171717')) PARTITION BY LIST (k); CREATE TABLE part PARTITION OF parts FOR VALUES IN ('7171717');
        INSERT INTO parts SELECT FROM generate_series(1, 8); COMMENT ON TABLE parts IS '7171717';
        SET application_name = '7171717'; ANALYZE
        """
            .formatted(columns));

    assertThat(Production.export(db, ""))
        .doesNotContain("7171", "7,171", "3731373137")
        .contains("\"values\":\"{f,t}\"", "\"values\":\"{new}\"", "\"of\":\"more_expressions\"");
    assertThat(
            Production.export(db, "public.parts.k").lines().filter(line -> line.contains("7171")))
        .hasSize(2);
    db.execute(
        "CREATE SCHEMA hr; CREATE TABLE hr.orders AS SELECT varied AS note FROM secrets; ANALYZE hr.orders");
    assertThat(Production.export(db, "orders.note")).doesNotContain("7171717");
    assertThat(
            rows(
                "SELECT FROM secrets WHERE \"c text[]\" @> '{7171717}' AND \"c word\" = '7171717'",
                Production.sizes(db, "*", folder.resolve("all"))))
        .isEqualTo(64);
  }

  @Test
  void anOrdinaryRoleExportsTheSameInAReadOnlySession() {
    try (PgSession app = ordinary()) {
      app.execute("SET default_transaction_read_only = on");

      assertThat(Production.export(app, "*")).isEqualTo(Production.export(db, "*"));
    }
  }

  @Test
  void whatIsNewIsAssumedAndNamed() {
    db.execute(
        """
        CREATE TABLE gifts (id int); ALTER TABLE orders ADD gift int, ALTER stage TYPE int USING 1; CREATE INDEX by_gift ON orders (gift);
        ALTER INDEX by_customer RENAME TO known_by_its_columns
        """);

    assertThat(notes("SELECT FROM orders JOIN gifts g ON g.id = gift", sizes(plain)))
        .containsExactlyInAnyOrder(
            "The file lacks the table gifts, so its size and statistics are assumed.",
            "The file lacks the index by_gift, so its size is assumed.",
            "The file has no statistics for orders.gift, so they are assumed.",
            "The file's values of orders.stage do not fit its type here, so they are left out.");
  }

  @Test
  void anotherVersionOrLocaleIsToldAndAnotherDatabaseRefused() {
    String other =
        plain
            .replaceFirst("\"server\":\"\\d+", "\"server\":\"13")
            .replaceFirst("\"locale\":\"[^\"]*\"", "\"locale\":\"de_DE.UTF-8\"");

    assertThat(String.join("\n", notes("TABLE orders", sizes(other))))
        .contains("Production runs PostgreSQL 13", "-Dplanfacts.locale=de_DE.UTF-8");
    assertThat(notes("TABLE orders", sizes(Production.export(db, ""))))
        .singleElement()
        .asString()
        .contains("No table in production.sizes has 10,000 rows");
    assertThatThrownBy(() -> rows("TABLE orders", sizes(plain.replace("\"public\"", "\"sales\""))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("matches no table");
  }

  @Test
  void aFileAsPeopleSaveItReadsLikeACleanOne() {
    Function<UnaryOperator<String>, String> eachLine =
        change -> plain.lines().map(change).collect(Collectors.joining("\n", "", "\n"));

    for (String saved :
        List.of(
            "\uFEFF" + plain.replace("\n", "\r\n"),
            "SET\n   line\n-------\n" + eachLine.apply(line -> " " + line) + "(70 rows)\n\n",
            "+---+\n" + eachLine.apply(line -> "| " + line + "   |") + "+---+\n",
            eachLine.apply(line -> "-[ RECORD 1 ]\nline | " + line),
            "line\n" + eachLine.apply(line -> '"' + line.replace("\"", "\"\"") + '"'))) {
      assertThat(rows("TABLE orders", sizes(saved))).isEqualTo(20_000);
    }
  }

  @Test
  void aDamagedFileIsRefused() {
    Map.of(
            plain.substring(0, plain.lastIndexOf('{')),
            "cut off",
            plain.substring(0, plain.length() - 40),
            "cut off",
            plain.replaceFirst(".*\"table\":\"orders\".*\n", ""),
            "the export had",
            plain.replace("\"rows\":20000", "\"rows\":\"many\""),
            "no number for \"rows\"",
            plain.replace("\"planfacts sizes\":1", "\"planfacts sizes\":2"),
            "Upgrade planfacts",
            plain.replace("\"rows\":20000", "\"row\":20000"),
            "Did you mean rows?",
            plain + plain,
            "one export",
            "",
            "has no sizes",
            "psql: error: it's closed\n",
            "has no sizes",
            "-- PostgreSQL database dump\n" + Dumps.LARGE_SHOP,
            "cut off")
        .forEach(
            (file, cause) ->
                assertThatThrownBy(() -> sizes(file), cause)
                    .isInstanceOf(SetupException.class)
                    .hasMessageContainingAll("production.sizes", cause));
  }

  @Test
  void formatOneIsStillRead() {
    String stored =
        """
        {"planfacts sizes":1,"server":"18.6","locale provider":"libc","locale":"C","date style":"ISO, MDY","values kept":["*"]}
        {"setting":"work_mem","value":"4096"}
        {"schema":"public","table":"orders","rows":250000,"pages":2910,"all-visible pages":2245}
        {"schema":"public","of":"orders","column":"status","nulls":0,"width":5,"distinct":2,"correlation":0.9,"frequencies":[0.98,0.02],"values":"{done,open}"}
        {"schema":"public","index":"by_status","on":"orders","method":"btree","partial":false,"columns":"status","rows":250000,"pages":216,"height":1}
        {"lines":6}
        """;

    assertThat(rows(OPEN, sizes(stored))).isEqualTo(5_000);
  }

  @Test
  void aNullInADumpIsAFigureThatItLacks() {
    String dump =
        Dumps.size("orders", 2_910, 250_000, 0)
            + Dumps.column(
                "orders",
                "status",
                5,
                2,
                ", 'correlation', NULL::real, 'most_common_vals', '{done,open}'::text, 'most_common_freqs', '{0.98,0.02}'::real[]");

    assertThat(rows(OPEN, sizes(dump))).isEqualTo(5_000);
  }

  @Test
  void psqlAndPgDumpWriteFilesThatAreRead() {
    Client pgDump = Client.require("pg_dump", "18");
    assumeTrue(!TestServer.VERSION.startsWith("19"), "The client has to be as new as the server.");
    try (Database production = TestServer.get().createDatabase(PRODUCTION)) {
      String dump = pgDump.run(production.dataSource(), "--create", "--no-data", "--statistics");
      String printed =
          Client.require("psql", "18")
              .run(
                  production.dataSource(),
                  "-X",
                  "-c",
                  "SET planfacts.keep = '*'",
                  "-f",
                  "src/main/resources/export-sizes.sql");

      assertThat(rows(OPEN, sizes(dump))).isEqualTo(40);
      assertThat(rows(OPEN, sizes(printed))).isEqualTo(40);
    }
  }
}
