package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "Bitmaps from two indexes can be intersected or united before any page of the table is read. A"
        + " plain scan has one index: for AND it reads what that one finds and filters, and for OR"
        + " it is of no use.")
abstract class CombinedBitmapsStory extends TalkStory {
  @BeforeAll
  static void createSecondIndex(PgSession db) {
    db.execute("CREATE INDEX t_randomized_b ON t_randomized (b)");
  }

  private static Sql where(String condition) {
    return Scans.cold(Sql.of("SELECT count(*) FROM t_randomized WHERE " + condition));
  }

  /** The plans with and without bitmap scans, whose results must agree. */
  private static List<Plan> bothWays(PgSession db, Sql sql, String combiner) {
    Sql combined = sql.named(combiner);
    Sql control = sql.with("enable_bitmapscan", "off").named("no bitmaps");
    assertThat(db.rows(combined)).isEqualTo(db.rows(control));
    Plan plan = db.explainAnalyze(combined);
    assertThat(plan).usesBitmapScan(INDEX).usesBitmapScan("t_randomized_b");
    assertThat(plan.nodes()).extracting(PlanNode::type).contains(combiner);
    return List.of(plan, db.explainAnalyze(control));
  }

  @Test
  @DisplayName("BitmapAnd reads only the pages that both indexes name")
  void and(PgSession db) {
    // A tenth of the keys, and a sixteenth.
    List<Plan> plans =
        bothWays(
            db, where(Scans.IN_RANGE + " AND b < '1'").with("enable_seqscan", "off"), "BitmapAnd");
    double oneIndex = Scans.blocksRead(plans.get(1));

    assertThat(plans.get(1)).hasNoSeqScanOn(Keys.RANDOMIZED);
    assertThatFigure("no bitmaps: blocks read", oneIndex, "blocks")
        .isBetween(SIZE.blocks() / 2, SIZE.blocks());
    assertThatFigure("BitmapAnd: blocks read", Scans.blocksRead(plans.get(0)), "blocks")
        .isAtMost(oneIndex / 5);
  }

  @Test
  @DisplayName("BitmapOr reads two keys' pages, where the alternative is the whole table")
  void or(PgSession db) {
    List<Plan> plans = bothWays(db, where("a = 1 OR b = md5('2')"), "BitmapOr");

    assertThatFigure("BitmapOr: blocks read", Scans.blocksRead(plans.get(0)), "blocks")
        .isBetween(3, 6);
    assertThat(plans.get(1)).usesSeqScanOn(Keys.RANDOMIZED).hasBuffers(db.pages(Keys.RANDOMIZED));
  }
}
