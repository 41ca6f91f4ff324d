package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnOneShopRun;
import io.github.planfacts.support.ShopRuns;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A team's data sources do the same with the audit as without, and none of them escapes it. */
class SpringBeansTest extends OnOneShopRun {
  private static final String[] SUITES =
      Stream.of(
              "OneOpenTransaction",
              "OneConnection",
              "PoolOfOne",
              "NewTenants",
              "FinalRouter",
              "OwnMethods",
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
          "public.by_own_method",
          "added.members",
          "replaced.members",
          "replica.members",
          "initialized.members",
          "delegated.members");

  @Override
  protected ShopRuns.Run runTheSuites() throws Exception {
    for (String table : TABLES) {
      shop.execute(
          "CREATE SCHEMA IF NOT EXISTS %s; CREATE TABLE %s (email text)"
              .formatted(StringUtils.substringBefore(table, "."), table));
    }
    return shop.run("report", SUITES);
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
