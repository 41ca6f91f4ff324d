package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.support.Browser;
import io.github.planfacts.support.OnOneShopRun;
import io.github.planfacts.support.Shell;
import io.github.planfacts.support.ShopRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run with findings, risks, a stale entry and a statement that was not judged, and its files. */
class AuditPageCheck extends OnOneShopRun {
  private static final String STATEMENTS =
      """
      SELECT id FROM customers WHERE email = ?\tsecret@example.org
      SELECT name FROM customers WHERE email = ? ORDER BY name LIMIT 1\tsecret@example.org
      SELECT * FROM orders WHERE note = 'x'
      DELETE FROM orders WHERE id = 99
      SELECT * FROM jobs WHERE state = ?\tsecret
      SELECT * FROM jobs WHERE coalesce(ended, began) > ?::date\t2001-02-03
      DO $$ BEGIN END $$""";

  @Override
  protected ShopRuns.Run runTheSuites() throws Exception {
    shop.execute(
        "CREATE TABLE jobs (id int, state text, began date, ended date); CREATE TABLE items (order_id int REFERENCES orders)");
    shop.keepOnly("GivenStatements");
    Files.writeString(
        shop.file("accepted.txt"),
        """
        planfacts accepted findings 2
        missing-index on public.orders | statement: select ... from orders where note = ?
          reason: Only the admins.
        missing-index on public.gone | statement: select ... from gone where a = ?
        """);
    return shop.run(
        Map.of("planfacts.audit", "report", "shop.statements", STATEMENTS), "GivenStatements");
  }

  @Test
  void thePageOpensWithTheVerdictAndPrintsEachFixOnce(@TempDir Path folder) throws IOException {
    assumeTrue(Shell.succeeds("command -v chromium"), "Needs chromium on the PATH");
    String page = Browser.page(shop.file("audit.html").toUri().toString(), "audit", folder);

    assertThat(Browser.words(page.substring(page.indexOf("<h1>"))))
        .startsWith(
            " Audit of the SQL There are 2 new findings, in 3 statements. The audit could not judge 1 statement. With planfacts.audit=check, the build fails. Start with finding 1. The audit also lists 2 risks. The audit judged 6 of 7 distinct statements at assumed sizes.")
        .containsSubsequence(
            "Assumed sizes are a guess",
            "An accepted finding is listed",
            "Finding 3 accepted",
            "Risk 2 new",
            "Not judged",
            "Stale in accepted.txt",
            "public.gone",
            "Details")
        .containsPattern(
            "Finding \\d new missing-index public.customers Shop.java:\\d+ 2 [\\d,]+ times")
        .containsOnlyOnce("CREATE INDEX ON public.customers (email")
        .containsPattern(
            "inside before Seq Scan on items \\(rows: 1 estimated\\) \\(cost: [\\d,]+\\).* inside after the fix Index");
  }

  @Test
  void aRiskIsListedApartWithItsConditionAndWithoutAValue() throws IOException {
    List<String> risks = Files.readAllLines(shop.file("risks.csv"));

    assertThat(risks)
        .hasSize(3)
        .first()
        .isEqualTo(Files.readAllLines(shop.file("audit.csv")).get(0));
    assertThat(shop.file("audit.csv")).content().doesNotContain("jobs");
    assertThat(run.output())
        .containsPattern(
            "Risk: missing-index on public.jobs, at Shop.java:\\d+, if under 1% of jobs has this state");
    assertThat(shop.file("audit.html"))
        .content()
        .contains("round(100.0 * count(*)")
        .doesNotContain("secret", "2001-02-03");
  }

  @Test
  void afterTheScriptOnlyARiskIsLeftAndTheCheckPasses(@TempDir Path folder) throws Exception {
    try (ShopRuns other = new ShopRuns(folder)) {
      other.execute(
          "CREATE TABLE jobs (id int, state text); CREATE TABLE items (order_id int REFERENCES orders)");
      List<Sql> script = SqlText.split(Sql.of(Files.readString(shop.file("audit.sql"))));
      assertThat(script)
          .hasSize(3)
          .allMatch(statement -> statement.text().contains("CREATE INDEX CONCURRENTLY ON"));
      script.forEach(statement -> other.execute(statement.text()));

      ShopRuns.Run check =
          other.run(
              Map.of(
                  "planfacts.audit",
                  "check",
                  "shop.statements",
                  STATEMENTS.substring(0, STATEMENTS.indexOf("\nSELECT * FROM jobs WHERE coal"))),
              "GivenStatements");

      assertThat(check.exit()).as(check.output()).isZero();
      assertThat(check.output()).contains("0 new findings", "It also lists 1 risk");
    }
  }
}
