package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.ShopRuns;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A team's data sources do the same with the audit as without, and none of them escapes it. */
class SpringBeansTest {
  private static final String[] SUITES =
      Stream.of(
              "OneOpenTransaction",
              "OneConnection",
              "PoolOfOne",
              "NewTenants",
              "FinalRouter",
              "Replica",
              "OtherSources")
          .map("Beans$"::concat)
          .toArray(String[]::new);

  private static final List<String> TABLES =
      List.of(
          "public.in_a_transaction",
          "public.on_one_connection",
          "public.in_a_factory",
          "public.behind_a_final_class",
          "public.in_a_container",
          "public.without_a_password",
          "added.members",
          "replaced.members",
          "replica.members",
          "initialized.members",
          "delegated.members");

  @TempDir static Path folder;
  private static ShopRuns shop;
  private static ShopRuns.Run run;

  @BeforeAll
  static void runTheSuites() throws Exception {
    shop = new ShopRuns(folder);
    for (String table : TABLES) {
      shop.execute(
          "CREATE SCHEMA IF NOT EXISTS %s; CREATE TABLE %s (email text)"
              .formatted(StringUtils.substringBefore(table, "."), table));
    }
    run = shop.run("report", SUITES);
  }

  @AfterAll
  static void dropTheDatabase() {
    shop.close();
  }

  @Test
  void theTestsPass() {
    assertThat(run.exit()).as(run.output()).isZero();
  }

  @Test
  void anOpenTransactionIsNotCommitted() {
    assertThat(shop.number("SELECT count(*) FROM orders")).isEqualTo(10);
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void eachSearchIsJudgedWhereItRan(String table) {
    assertThat(run.findings()).as(run.output()).contains("missing-index " + table + " new");
  }

  @Test
  void onlyTheTargetThatAFinalClassGotLaterIsNotJudged() {
    assertThat(run.output().lines().filter(line -> line.contains("Not judged")))
        .singleElement()
        .asString()
        .contains("the statements of the bean closedRouter");
  }
}
