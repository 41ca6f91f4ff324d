package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "At random_page_cost=4 the planner takes the bitmap scan and a sort, and at 1 the plain scan."
        + " It knows nothing of what is cached, so the lower cost is a bet: it pays on a warm table,"
        + " and loses on a cold one.")
abstract class RandomPageCostStory extends TalkStory {
  private static Sql atCost(PgSession db, String cost, Eviction eviction) {
    return unpatched(db, Scans.randomizedRange())
        .with("random_page_cost", cost)
        .evicting(Keys.RANDOMIZED, eviction)
        .named("cost " + cost + ", evict " + eviction);
  }

  @Test
  @DisplayName("The plan flips between 4 and 1, unless the cache is said to be small")
  void flip(PgSession db) {
    Sql cheap = atCost(db, "1", Eviction.OFF).named("cost 1");

    assertThat(db.explain(atCost(db, "4", Eviction.OFF).named("cost 4"))).usesBitmapScan(INDEX);
    assertThat(db.explain(cheap)).usesIndexScan(INDEX);
    assertThat(db.explain(cheap.with("effective_cache_size", "1MB").named("cost 1, small cache")))
        .usesBitmapScan(INDEX);
  }

  @Test
  @DisplayName("Cold, the plan that cost 1 chooses is the slower one")
  @Published(fact = "cost 4, evict os against cost 1, evict os: speed-up", value = "22.7")
  @Published(fact = "cost 1, evict off against cost 4, evict off: speed-up", value = "2.05")
  void time(PgSession db) {
    Timing warm = Timing.of(db, atCost(db, "1", Eviction.OFF), atCost(db, "4", Eviction.OFF));
    Timing cold = Timing.of(db, atCost(db, "1", Eviction.OS), atCost(db, "4", Eviction.OS));

    timesDependOnTheDisk();
    warm.report("cost 1, evict off", "cost 4, evict off");
    assertThat(cold.plan("cost 4, evict os")).usesBitmapScan(INDEX);
    assertThat(cold.plan("cost 1, evict os")).usesIndexScan(INDEX);
    assertThat(cold.faster("cost 4, evict os", "cost 1, evict os")).holds();
  }
}
