package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnItems;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Pages that one plain VACUUM leaves unmarked, though nothing holds it back for long. */
class VacuumTest extends OnItems {
  private static final String UNMARKED =
      "SELECT relpages - relallvisible FROM pg_class WHERE relname = 'few'";

  private void tableWithADeadRow(String key) {
    db.execute("CREATE TABLE few (id int %s)".formatted(key));
    db.execute("INSERT INTO few SELECT generate_series(1, 50000)");
    db.execute("DELETE FROM few WHERE id = 2");
  }

  @Test
  void tooFewDeadRowsToCleanTheIndexFor() {
    tableWithADeadRow("PRIMARY KEY");
    db.execute("VACUUM few");
    assertThat(db.number(UNMARKED)).isOne();

    db.vacuum("few");

    assertThat(db.number(UNMARKED)).isZero();
  }

  @Test
  void aPageThatIsPinnedForAMoment() {
    tableWithADeadRow("");
    try (PgSession reader = PgSession.open(database.dataSource())) {
      reader.execute("BEGIN; DECLARE pin CURSOR FOR SELECT * FROM few; FETCH pin");
      db.execute("VACUUM few");
      assertThat(db.number(UNMARKED)).isPositive();
      CompletableFuture<Void> release =
          CompletableFuture.runAsync(() -> reader.execute("SELECT pg_sleep(0.15); CLOSE pin"));

      db.vacuum("few");

      release.join();
      assertThat(db.number(UNMARKED)).isZero();
    }
  }
}
