package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnShopRuns;
import io.github.planfacts.support.ShopRuns;
import io.github.planfacts.support.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A green check means that every statement was judged, or was accepted as it is. */
class SuiteGateCheck extends OnShopRuns {
  private static final String BY_EMAIL = "missing-index public.customers new";

  private ShopRuns.Run given(String mode, String... statements) throws Exception {
    return shop.run(
        Map.of("planfacts.audit", mode, "shop.statements", String.join("\n", statements)),
        "GivenStatements");
  }

  @Test
  void aDatabaseWithALargeTableIsJudgedOnItsCopy() throws Exception {
    shop.execute("CREATE TABLE log AS SELECT generate_series(1, 100001) AS id; ANALYZE log");

    assertThat(red(shop.run("check", "Obstacles$BesideAnInsert")).findings())
        .containsExactly(BY_EMAIL);
  }

  @Test
  void whatMetALockIsTriedAgain() throws Exception {
    ShopRuns.Run run = red(shop.run("check", "Obstacles$OpenTruncate"));

    assertThat(run.findings()).containsExactly(BY_EMAIL);
    assertThat(run.output()).doesNotContain("Not judged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Obstacles$LostDatabase", "Obstacles$LostServer"})
  void aStatementWhoseDatabaseIsGoneFailsTheCheck(String suite) throws Exception {
    assertThat(red(shop.run("check", suite)).output())
        .contains(
            "The audit could not judge 1 statement that accepted.txt does not list.",
            ShopRuns.lineOf("byEmail") + ". Its database could not be reached.");
  }

  @Test
  void whatIsNotJudgedFailsUntilItIsAcceptedAndHidesNoOther() throws Exception {
    String block = "DO $$ BEGIN PERFORM id FROM customers WHERE email = 'a'; END $$";
    shop.execute("CREATE PROCEDURE tidy() LANGUAGE sql AS 'SELECT 1'");
    String call = "CALL tidy()";
    shop.keepOnly("GivenStatements");
    red(given("check", block));

    green(given("accept", block));

    assertThat(green(given("check", block)).output())
        .contains("could not judge 1, of which accepted.txt lists 1.");
    red(given("check", block, block.replace("email", "name")));
    assertThat(red(given("check", call)).output()).contains("Stale in accepted.txt: not-judged");
  }

  @Test
  void aFileOfOtherSizesIsAnErrorThatCannotBeAccepted(@TempDir Path folder) throws Exception {
    Path sizes =
        Files.writeString(
            folder.resolve("other.sizes"),
            """
            {"planfacts sizes":1,"server":"18.6","locale provider":"libc","locale":"C","date style":"ISO, MDY","values kept":[]}
            {"schema":"public","table":"parcels","rows":250000,"pages":2910,"all-visible pages":2245}
            {"lines":3}
            """);
    for (String mode : List.of("accept", "check")) {
      Map<String, String> settings =
          Map.of("planfacts.audit", mode, "planfacts.sizes", sizes.toString());

      assertThat(red(shop.run(settings, "Obstacles$OnlyByKey")).output())
          .contains("other.sizes matches no table of this database.");
    }
  }

  @Test
  void aSearchPathThatAFunctionSetsDoesNotSendTheJudgeToAnotherTable() throws Exception {
    shop.execute(
        """
        CREATE SCHEMA tenant; CREATE TABLE tenant.customers (email text); CREATE INDEX ON customers (email);
        CREATE FUNCTION enter() RETURNS text LANGUAGE sql AS $$ SELECT set_config('search_path', 'tenant', false) $$
        """);

    given("check", "SELECT enter()", "SELECT * FROM customers WHERE email = 'a'");

    assertThat(shop.file("audit.md"))
        .content()
        .contains(
            TestServer.VERSION.compareTo("18") >= 0
                ? "buffers of tenant.customers"
                : "cannot tell which schema's table it means");
  }

  @Test
  void aJudgeThatDiesHasJudgedNothing() throws Exception {
    assertThat(red(shop.run("check", "Obstacles$BrokenLibrary")).output())
        .contains("Judged 0 distinct", "NoSuchMethodError: a.Library.method()");
  }

  @Test
  void anAcceptedEntryHidesNoOtherProblem() throws Exception {
    shop.execute(
        "CREATE TABLE sales (id int, total int, placed date, name text COLLATE \"und-x-icu\")");
    shop.execute("CREATE INDEX ON sales (name)");
    String like = "SELECT * FROM sales WHERE name LIKE ?\t";
    String sorted = "SELECT id, total, placed FROM sales ORDER BY %s LIMIT 5";
    String aliased = "SELECT %s.id FROM customers %<s WHERE %<s.email = 'a'";
    green(
        given(
            "accept",
            "SELECT max(total) FROM sales",
            like + "Davison%",
            sorted.formatted(2),
            aliased.formatted("AT")));

    ShopRuns.Run run =
        given(
            "check",
            "SELECT max(placed) FROM sales",
            like + "Miller%",
            like + "%Davison%",
            sorted.formatted(3),
            aliased.formatted("ATG"));

    assertThat(red(run).rows())
        .map(row -> row.get("status") + " " + row.get("statements") + " " + row.get("fix"))
        .as(run.output())
        .anyMatch(row -> row.matches("new 2 .*\\(placed\\);"))
        .anyMatch(row -> row.matches("(?s)new .*gin_trgm_ops.*"))
        .anyMatch(row -> row.matches("accepted .*text_pattern_ops.*"))
        .anyMatch(row -> row.matches("accepted .*\\(email\\);"));
  }

  @Test
  void aListOfTheFirstFormatKeepsItsReasonsAndHidesNothing() throws Exception {

    Path accepted =
        Files.writeString(
            shop.file("accepted.txt"),
            """
            planfacts accepted findings 1

            order-by-limit on public.orders
              statement: select ... from orders order by ? limit ?
              reason: Once a night.

            missing-index on public.customers
              statement: select ... from customers where email = ?
              reason: Only the admins.
            """);
    shop.execute("ALTER TABLE orders ADD total int");
    String first = "SELECT note, total FROM orders ORDER BY 1 LIMIT 5";
    String second = first.replace("BY 1", "BY 2");

    assertThat(green(given("check", first)).rows().get(0).get("reason")).isEqualTo("Once a night.");
    assertThat(red(given("check", first, second)).output()).contains("fits several findings");

    green(given("accept", first, second));
    assertThat(green(given("check", first, second)).rows())
        .map(row -> row.get("reason"))
        .containsExactly("Once a night.", "Once a night.");
    assertThat(green(shop.run("check", "Obstacles$BesideAnInsert")).rows().get(0).get("reason"))
        .isEqualTo("Only the admins.");
    assertThat(accepted).content().startsWith("planfacts accepted findings 2");
  }
}
