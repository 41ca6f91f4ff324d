package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.planfacts.support.OnOneShopRun;
import io.github.planfacts.support.ShopRuns;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops and binds whose form must not decide the audit's verdict. */
class DisguisesTest extends OnOneShopRun {
  @Override
  protected ShopRuns.Run runTheSuites() throws Exception {
    return shop.run("accept", "Disguises");
  }

  private List<String> found(String cause, String column) {
    return run.rows().stream()
        .filter(row -> row.get("cause").equals(cause))
        .map(row -> row.get(column))
        .toList();
  }

  @Test
  void recursionAndAConstantListAreNPlusOnesAndBatchesAndTheTestsLoopAreNot() {
    assertThat(run.rows())
        .filteredOn(row -> row.get("cause").equals("n-plus-one"))
        .extracting(row -> row.get("statement"), row -> Integer.valueOf(row.get("executions")))
        .containsExactlyInAnyOrder(
            // Of the five steps of the recursion, the first is called by the test.
            tuple("SELECT email FROM customers WHERE id = ?", 4),
            tuple("SELECT * FROM orders WHERE id = ? AND note IN (?, ?)", 3),
            tuple("SELECT * FROM customers WHERE id = ?", 4),
            tuple("SELECT * FROM customers WHERE id = ?", 4),
            tuple("SELECT id FROM orders WHERE id = ?", 5));
  }

  @Test
  void eachLoopOverOneFinderIsAcceptedByItself() {
    assertThat(shop.file("accepted.txt"))
        .content()
        .contains("in: Shop.oneLine", "in: Shop.anotherLine", "in: Shop.overAHelperWithALoop");
  }

  @Test
  void aShortPatternIsJudgedLikeALongOne() {
    assertThat(found("pattern-match", "table"))
        .containsExactlyInAnyOrder("public.orders", "public.customers", "public.matched");
  }

  @Test
  void aValueThatAnIndexServesDoesNotVouchForTheNext() {
    assertThat(run.findings())
        .contains(
            "partial-index-mismatch public.parcels accepted",
            "partial-index-mismatch public.letters accepted",
            "deep-offset public.orders accepted")
        .anyMatch(finding -> finding.contains("public.papers"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"joined", "combined", "stepped", "paged", "numbered", "optional", "matched"})
  void aLaterValueThatChangesThePlanIsJudged(String table) {
    assertThat(run.rows()).extracting(row -> row.get("table")).contains("public." + table);
  }

  @Test
  void eachJsonKeyIsAcceptedByItself() {
    assertThat(shop.file("accepted.txt"))
        .content()
        .contains("where meta ->> 'ean' = ?", "where meta ->> 'mpn' = ?")
        .doesNotContain("x1");
  }

  @Test
  void aSearchByAStreamIsListedAsNotJudged() {
    assertThat(shop.file("audit.md")).content().containsPattern("Shop.byStream.*bound as a stream");
  }

  @Test
  void aMisspeltSettingDoesNotTurnTheGateOff(@TempDir Path other) throws Exception {
    try (ShopRuns again = new ShopRuns(other)) {
      ShopRuns.Run misspelt = again.run(Map.of("planfacts.audti", "check"), "Lookups");

      assertThat(misspelt.exit()).isNotZero();
      assertThat(misspelt.output()).contains("Did you mean planfacts.audit?");
    }
  }
}
