package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnShopRuns;
import io.github.planfacts.support.ShopRuns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The audit of a suite as a build's gate. Each run takes a JVM. */
class SuiteAuditCheck extends OnShopRuns {
  @Test
  void onlyWhatIsNewFails() throws Exception {
    shop.execute("CREATE INDEX by_email ON customers (email)");
    green(shop.run("accept", "Lookups", "Loops"));
    assertThat(green(shop.run("check", "Loops", "Lookups")).findings())
        .containsExactly(
            "n-plus-one public.customers accepted", "n-plus-one public.orders accepted");

    shop.execute("DROP INDEX by_email");

    assertThat(red(shop.run("check", "Lookups", "Loops")).output())
        .contains(
            "The audit has 1 finding that accepted.txt does not list.",
            "missing-index on public.customers, at " + ShopRuns.lineOf("byEmail"));
  }

  @Test
  void anEntryIsStaleOnlyAfterAWholeRun() throws Exception {
    shop.keepOnly("Lookups", "Loops");
    green(shop.run("accept", "Lookups", "Loops"));
    Path accepted = shop.file("accepted.txt");
    Files.writeString(accepted, Files.readString(accepted).replace("reason:", "reason: Rare."));
    assertThat(accepted).content().contains("email = ?").doesNotContain("example.org");
    shop.execute("CREATE INDEX ON customers (email)");

    assertThat(green(shop.run("accept", "Lookups")).output()).doesNotContainIgnoringCase("stale");
    assertThat(green(shop.run("check", "Lookups", "Loops")).output())
        .contains("Stale in accepted.txt: missing-index on public.customers");
    green(shop.run("accept", "Lookups", "Loops"));
    assertThat(accepted).content().contains("n-plus-one", "Rare.").doesNotContain("missing-index");
  }

  @Test
  void aCheckThatSawNoStatementFails() throws Exception {
    assertThat(red(shop.run("check", "WithoutSql")).output())
        .contains("saw no statement of the application on PostgreSQL, only 1 of migrations");
  }

  @Test
  void offIsTheDefaultAndAMistypedModeIsAnError() throws Exception {
    green(shop.run(Map.of(), "AuditIsOff"));
    assertThat(shop.file("audit.csv")).doesNotExist();
    assertThat(red(shop.run("chek", "AuditIsOff")).output()).contains("Did you mean check?");
  }

  @Test
  void parallelTestsGiveTheSameFindings() throws Exception {
    Map<String, String> parallel =
        Map.of(
            "planfacts.audit", "report",
            "junit.jupiter.execution.parallel.enabled", "true",
            "junit.jupiter.execution.parallel.mode.default", "concurrent",
            "junit.jupiter.execution.parallel.config.strategy", "fixed",
            "junit.jupiter.execution.parallel.config.fixed.parallelism", "4");

    assertThat(green(shop.run(parallel, "Lookups", "Loops")).findings())
        .containsExactly(
            "missing-index public.customers new",
            "n-plus-one public.customers new",
            "n-plus-one public.orders new");
  }

  @Test
  void springsDataSourcesAreRecordedWithNoEdit() throws Exception {
    ShopRuns.Run run = green(shop.run("report", "UnderSpring"));

    assertThat(run.findings())
        .containsExactlyInAnyOrder(
            "missing-index public.customers new",
            "missing-index public.orders new",
            "n-plus-one public.customers new");
    assertThat(run.output()).doesNotContain("Not judged");
  }

  @Test
  void theRowsAtHandWasteNothing() throws Exception {
    Map<String, String> actual = Map.of("planfacts.audit", "check", "planfacts.sizes", "actual");

    assertThat(green(shop.run(actual, "Lookups")).output())
        .contains("0 new findings", "Judged 2 distinct statements at the rows at hand.");
  }
}
