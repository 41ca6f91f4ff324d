package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A plain Index Scan never reads ahead, but the kernel does when it sees a file read forwards."
        + " So a cold scan in storage order is quick, and the same pages backwards, or in random"
        + " order, cost a wait each.")
abstract class ScanDirectionStory extends TalkStory {
  static final Sql FORWARD = scan(Keys.ORDERED, "a", "forward");
  static final Sql BACKWARD = scan(Keys.ORDERED, "a DESC", "backward");
  static final Sql RANDOMIZED = scan(Keys.RANDOMIZED, "a", "randomized");

  private static Sql scan(String table, String order, String name) {
    return Scans.plain(Scans.range(table, order)).evicting(table, Eviction.OS).named(name);
  }

  @BeforeAll
  static void createOrderedTable(PgSession db) {
    Keys.createOrdered(db);
  }

  @Test
  @DisplayName("Forwards and backwards read the very same blocks")
  void counters(PgSession db) {
    Plan forward = db.explainAnalyze(unpatched(db, FORWARD));
    Plan backward = db.explainAnalyze(unpatched(db, BACKWARD));
    Plan randomized = db.explainAnalyze(unpatched(db, RANDOMIZED));
    double blocks = Scans.blocksRead(forward);
    long fullPages = SIZE.rows() / 21;

    assertThat(forward).usesIndexScan(Keys.indexOf(Keys.ORDERED));
    assertThat(backward).usesIndexScan(Keys.indexOf(Keys.ORDERED));
    assertThat(Scans.scan(backward).text("Scan Direction")).contains("Backward");
    assertThatFigure("forward: blocks read", blocks, "blocks").isBetween(fullPages, fullPages + 2);
    assertThatFigure("backward: blocks read", Scans.blocksRead(backward), "blocks")
        .isEqualTo(blocks);
    assertThatFigure("randomized: blocks read", Scans.blocksRead(randomized), "blocks")
        .isEqualTo(SIZE.blocks());
  }

  @Test
  @DisplayName("Cold, forwards is faster than backwards and than random order")
  @Published(fact = "forward against backward: speed-up", value = "21.6")
  @Published(fact = "forward against randomized: speed-up", value = "27.4")
  void time(PgSession db) {
    Timing timing =
        Timing.of(db, unpatched(db, FORWARD), unpatched(db, BACKWARD), unpatched(db, RANDOMIZED));
    Timing control = Timing.of(db, fromPageCache(db, FORWARD), fromPageCache(db, BACKWARD));

    timesDependOnTheDisk();
    control.report("forward, page cache", "backward, page cache");
    assertThat(timing.faster("forward", "backward")).holds();
    assertThat(timing.faster("forward", "randomized")).holds();
  }

  private static Sql fromPageCache(PgSession db, Sql sql) {
    return unpatched(db, sql)
        .evicting(Keys.ORDERED, Eviction.PG)
        .named(sql.name() + ", page cache");
  }
}
