package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A plain Index Scan returns its first rows at once, and can stop there. A bitmap scan must read"
        + " and sort the whole range before it knows which ten come first.")
abstract class OrderByLimitStory extends TalkStory {
  final Sql firstTen =
      Scans.cold(Scans.of(Keys.RANDOMIZED, Scans.IN_RANGE + " ORDER BY a LIMIT 10"));
  final Sql chosen = firstTen.named("planner's choice");
  final Sql bitmap = Scans.bitmap(firstTen).named("bitmap");

  @Test
  @DisplayName("The planner takes the plain scan, which reads a page or two")
  void counters(PgSession db) {
    assertThat(db.rows(chosen)).hasSize(10).isEqualTo(db.rows(bitmap));
    Plan byChoice = db.explainAnalyze(unpatched(db, chosen));
    Plan byBitmap = db.explainAnalyze(bitmap);

    assertThat(byChoice).usesIndexScan(INDEX);
    assertThat(byBitmap).usesBitmapScan(INDEX).hasSortMethod("top-N heapsort");
    assertThatFigure("planner's choice: blocks read", Scans.blocksRead(byChoice), "blocks")
        .isBetween(1, 2);
    assertThatFigure("bitmap: blocks read", Scans.blocksRead(byBitmap), "blocks")
        .isEqualTo(SIZE.blocks());
  }

  @Test
  @DisplayName("So it is faster even when cold")
  void time(PgSession db) {
    timesDependOnTheDisk();

    assertThat(Timing.of(db, chosen, bitmap).faster("planner's choice", "bitmap")).holds();
  }
}
