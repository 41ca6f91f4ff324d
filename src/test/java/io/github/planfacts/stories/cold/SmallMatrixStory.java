package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A 24 MB table is a poor test of I/O. It fits in shared buffers, and a page holds 32 rows, so"
        + " even a cold scan in random order reads for only the first of them: one access in thirty.")
abstract class SmallMatrixStory extends MatrixStory {
  static final Patterns TABLE = new Patterns(100_000, 100);

  @Test
  @DisplayName("About one access in thirty needs I/O, under every io_method")
  @Published(fact = "accesses a read", value = "30")
  void counters(PgSession db) {
    Set<Long> accessesARead = new TreeSet<>();

    underEachIoMethod(
        db,
        TABLE,
        MAILS_BUFFERS,
        (method, session) -> {
          Plan warm = randomScan(session, TABLE, Eviction.OFF, method + ", evict off");
          Plan cold = randomScan(session, TABLE, Eviction.OS, method + ", evict os");
          assertThatFigure(method + ", evict os: blocks read", Scans.blocksRead(cold), "blocks")
              .isEqualTo(3_125);
          assertThatFigure(method + ", evict off: blocks read", Scans.blocksRead(warm), "blocks")
              .isEqualTo(0);
          accessesARead.add(
              Math.round((double) cold.buffers().orElseThrow() / Scans.blocksRead(cold)));
        });

    assertThat(accessesARead).as("Accesses a read, by io_method").hasSize(1);
    assertThatFigure("accesses a read", Collections.max(accessesARead), "accesses").isEqualTo(32);
  }

  @Test
  @DisplayName("The matrix of pattern, cache state and io_method")
  void matrix(PgSession db) {
    timeEveryCell(db, TABLE, MAILS_BUFFERS);
  }
}
