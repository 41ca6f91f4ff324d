package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which bitmaps and partial indexes go straight to their rows. */
class LookupsTest extends OnItems {
  @BeforeEach
  void createPairs() {
    db.execute(
        """
        CREATE TABLE pairs AS SELECT id AS a, k AS b, k AS c FROM t;
        CREATE INDEX pairs_ab ON pairs (a, b); ANALYZE pairs
        """);
  }

  private Plan bitmap(String condition) {
    return db.explain(
        Sql.of("SELECT * FROM pairs WHERE " + condition)
            .with("enable_seqscan", "off")
            .with("enable_indexscan", "off"));
  }

  private static void isWalk(Plan plan) {
    Fails.saying(
        () -> assertThat(plan).looksUpByIndex("pairs"), "no condition on the index's first column");
  }

  @Test
  void aBitmapOfAWholeIndexIsNoLookup() {
    assertThat(bitmap("a = 5")).usesBitmapScan("pairs_ab").looksUpByIndex("pairs");
    isWalk(bitmap("b = 5"));
  }

  @Test
  void everyArmOfAnOrMustSearch() {
    Plan mixed = bitmap("a = 5 OR b = 6");

    assertThat(mixed.shape()).contains("BitmapOr");
    isWalk(mixed);
  }

  @Test
  void aSubqueryBelowTheScanDoesNotSearchForIt() {
    isWalk(bitmap("b = (SELECT k FROM t WHERE id = 5)"));
  }

  @Test
  void aPartialIndexNarrowsUpToATenthOfItsTable() {
    db.execute(
        """
        DROP INDEX pairs_ab;
        CREATE INDEX ON pairs (a) WHERE b <= 2000; CREATE INDEX ON pairs (a) WHERE b >= 18000
        """);

    assertThat(bitmap("b <= 2000 AND c = 5")).looksUpByIndex("pairs");
    isWalk(bitmap("b >= 18000 AND c = 5"));
  }

  @Test
  void theMessageNamesOnlyTheScanAtFault() {
    Plan twice = db.explain("SELECT * FROM t x, t y WHERE x.id = 1 AND y.k = 2");

    Fails.saying(
        () -> assertThat(twice).looksUpByIndex("t"), "but the plan has a Seq Scan on t.\n");
  }
}
