package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Work;
import io.github.planfacts.support.OnItems;
import org.junit.jupiter.api.Test;

/** Work on sessions that stay open, as a pool's do. Slow, since the server reports after 10 s. */
class PooledWorkCheck extends OnItems {
  @Test
  void anIdleSessionIsWaitedFor() {
    PgSession[] pooled = new PgSession[1];
    Work work =
        db.work(
            () -> {
              pooled[0] = PgSession.open(database.dataSource());
              for (int scan = 0; scan < 5; scan++) {
                pooled[0].execute("SELECT count(k) FROM t");
              }
            });
    pooled[0].close();

    assertThat(work.seqScans("t")).isEqualTo(5);
  }

  @Test
  void anOpenTransactionIsNamed() {
    try (PgSession other = PgSession.open(database.dataSource())) {
      other.execute("BEGIN");

      assertThatThrownBy(() -> db.work(() -> other.execute("SELECT count(k) FROM t")))
          .hasMessageContaining("idle in transaction) may hold back its counters");
    }
  }
}
