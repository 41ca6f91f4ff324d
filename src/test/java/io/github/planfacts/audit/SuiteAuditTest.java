package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnOneShopRun;
import io.github.planfacts.support.ShopRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;

/** One run of a user's suite with {@code planfacts.audit=report}, and all that it tells. */
class SuiteAuditTest extends OnOneShopRun {
  @Override
  protected ShopRuns.Run runTheSuites() throws Exception {
    return shop.run("report", "Lookups", "Loops", "Oddities");
  }

  private CSVRecord row(String column, String part) {
    List<CSVRecord> rows =
        run.rows().stream().filter(row -> row.get(column).contains(part)).toList();
    assertThat(rows).as(run.output()).hasSize(1);
    return rows.get(0);
  }

  @Test
  void eachProblemIsToldOnceAndTheTestsOwnSqlIsNone() {
    assertThat(run.findings())
        .as(run.output())
        .containsExactlyInAnyOrder(
            "missing-index public.customers new",
            "missing-index public.customers new",
            "missing-index tenant.accounts new",
            "n-plus-one public.customers new",
            "n-plus-one public.orders new");
  }

  @Test
  void oneIndexServesTwoStatementsOfAnyLiteralsAndThreads() throws IOException {
    assertThat(row("fix", "(email)").toMap())
        .containsEntry("source", ShopRuns.lineOf("byEmail"))
        .containsEntry("statements", "2")
        .containsEntry("executions", "4")
        .containsEntry("tests", "Lookups.byEmail Lookups.byEmails Lookups.onAnotherThread");
    assertThat(Files.readString(shop.file("audit.sql"))).containsOnlyOnce("(email);");
  }

  @Test
  void theVerdictDoesNotDependOnWhichBindsComeFirst() {
    assertThat(row("statement", "name LIKE ?").get("fix")).contains("(name");
  }

  @Test
  void onlyTheApplicationsLoopIsAnNPlusOne() throws IOException {
    assertThat(row("statement", "customers WHERE id").get("tests"))
        .isEqualTo("Loops.ofTheApplication");
    assertThat(shop.file("audit.md"))
        .content()
        .contains(
            "reads public.customers up to 5 times in one call.",
            "by the loop at " + ShopRuns.lineOf("loop"));
  }

  @Test
  void aStatementThatAHelperRunsIsToldAtTheLineThatChoseIt() throws IOException {
    assertThat(row("statement", "customers WHERE id").toMap())
        .containsEntry("source", ShopRuns.lineOf("customer"))
        .containsEntry("callers", ShopRuns.lineOf("loop"));
    assertThat(shop.file("audit.md"))
        .content()
        .contains("Called   from " + ShopRuns.lineOf("loop"));
    assertThat(shop.file("audit.sarif"))
        .content()
        .contains("\"startLine\" : " + ShopRuns.lineOf("customer").replace("Shop.java:", ""));
  }

  @Test
  void whatCannotBeJudgedIsCountedAndListed() {
    assertThat(run.output())
        .contains("at assumed sizes, and could not judge 1.")
        .containsPattern("Not judged: Shop.rows, at Shop.java:\\d+.*\"basket\" does not exist");
  }

  @Test
  void thePageHasBothPlansAndNoFileHasAPassword() {
    assertThat(shop.file("audit.html")).content().contains("Seq Scan", "Plan after the fix");
    assertThat(run.output()).doesNotContain("hunter2");
    for (String type : List.of("csv", "sql", "sarif", "md", "html")) {
      assertThat(shop.file("audit." + type))
          .content()
          .contains("accounts")
          .doesNotContain("hunter2");
    }
  }
}
