package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.Work;
import javax.sql.DataSource;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@PlanTest(
    dataset = ForeignKeyStory.Families.class,
    version = Figures.VERSION,
    source = Figures.SOURCE)
@Claim(
    "A foreign key does not index its column. To delete a parent, a trigger looks for its children,"
        + " and without an index it reads the whole child table, once for each parent. The"
        + " statement's plan shows none of that.")
abstract class ForeignKeyStory {
  /** 10,000 parents with 100 children each. */
  static final class Families implements Dataset {
    @Override
    public void seed(DataSource database) {
      try (PgSession db = PgSession.open(database)) {
        db.execute(
            """
            CREATE TABLE parent (id int PRIMARY KEY) WITH (autovacuum_enabled = off);
            CREATE TABLE child (id int, parent_id int) WITH (autovacuum_enabled = off);
            INSERT INTO parent SELECT generate_series(1, 10000);
            INSERT INTO child SELECT g, g % 10000 + 1 FROM generate_series(1, 1000000) g;
            ALTER TABLE child ADD FOREIGN KEY (parent_id) REFERENCES parent ON DELETE CASCADE
            """);
        db.execute("CREATE INDEX child_parent ON child (parent_id); ANALYZE parent, child");
      }
    }
  }

  private static Sql indexed(int parents) {
    return Sql.of("DELETE FROM parent WHERE id <= ?", parents).named("index");
  }

  private static Sql unindexed(int parents) {
    return indexed(parents).withoutIndex("child_parent").named("no index");
  }

  @Test
  @DisplayName("Deleting 200 parents scans the children 200 times")
  void counters(PgSession db) {
    Plan[] plan = new Plan[1];
    Work without = db.work(() -> plan[0] = db.explainAnalyze(unindexed(200)));
    Work with = db.work(() -> db.explainAnalyze(indexed(200)));

    assertThatFigure("no index: sequential scans", without.seqScans("child"), "scans")
        .isEqualTo(200);
    assertThatFigure("no index: children read", without.rowsRead("child"), "rows")
        .isEqualTo(198_010_000);
    assertThatFigure("index: sequential scans", with.seqScans("child"), "scans").isEqualTo(0);
    assertThatFigure("index: index scans", with.indexScans("child"), "scans").isEqualTo(200);
    assertThatFigure("index: children read", with.rowsRead("child"), "rows").isEqualTo(20_000);
    // The plan counts less than one scan of the children; the server counts 200.
    long pages = db.pages("child");
    assertThat(plan[0]).hasBuffersAtMost(pages / 2);
    assertThatFigure(
            "no index: blocks of the children",
            without.blocksHit("child") + without.blocksRead("child"),
            "blocks")
        .isAtLeast(200 * pages);
  }

  @Test
  @DisplayName("With the index, the delete is far faster")
  @Published(fact = "index against no index: speed-up", value = "277")
  void time(PgSession db) {
    Timing timing = Timing.of(db, indexed(20), unindexed(20));

    Story.note("Timed on 20 parents, a tenth of the published delete. Both costs are per parent.");
    assertThat(timing.faster("index", "no index", 10)).holds();
  }
}
