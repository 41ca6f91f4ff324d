package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.server.Capability;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class WorkTest extends OnItems {
  private static final Sql SCAN = Sql.of("SELECT count(*) FROM t WHERE k > 0");

  @Test
  void countsTheActionAndNothingBeforeIt() {
    db.rows(SCAN);

    Work work =
        db.work(
            () -> {
              db.rows(SCAN);
              db.rows(SCAN);
              db.rows(Sql.of("SELECT k FROM t WHERE id = 5000"));
            });

    assertThat(work.seqScans("t")).isEqualTo(2);
    assertThat(work.indexScans("public.t")).isOne();
    assertThat(work.rowsRead("t")).isEqualTo(40_001);
    assertThat(work.blocksHit("t") - 2 * db.pages("t")).isBetween(1L, 10L);
    assertThat(work.blocksRead("t")).isBetween(1L, 10L);
    assertThatThrownBy(() -> work.seqScans("tt")).hasMessageEndingWith("Did you mean t?");
  }

  @Test
  void seesOtherSessionsNewTablesAndPartitions() {
    Work work =
        db.work(
            () -> {
              try (PgSession other = PgSession.open(database.dataSource())) {
                other.execute(
                    """
                    CREATE TABLE p (id int) PARTITION BY LIST (id);
                    CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
                    CREATE TABLE p2 PARTITION OF p DEFAULT
                    """);
                other.execute("INSERT INTO p SELECT generate_series(1, 1000)");
                other.execute("SELECT * FROM p");
              }
            });

    assertThat(work.rowsRead("p")).isEqualTo(1_000);
    assertThat(work.rowsRead("p1")).isOne();
    assertThat(work.walBytes()).isBetween(50_000L, 1_000_000L);
    assertThat(db.bytes("p")).isPositive().isEqualTo(db.bytes("p1") + db.bytes("p2"));
  }

  @Test
  void countersThatWereLostAreNotTakenForZero() {
    db.execute(
        "CREATE TABLE a (id int); CREATE TABLE b AS SELECT 1; CREATE SCHEMA o; CREATE TABLE o.b ()");
    Work work =
        db.work(
            () -> {
              db.execute("DROP INDEX t_amount; DROP TABLE a; CREATE TABLE a (id int)");
              db.execute("TABLE o.b");
            });

    assertThatThrownBy(() -> work.indexScans("t"))
        .hasMessageStartingWith("The action dropped, renamed or detached t_amount");
    assertThatThrownBy(() -> work.seqScans("a")).hasMessageStartingWith("The action dropped");
    assertThat(work.seqScans("b")).isZero();
    assertThat(work.seqScans("o.b")).isOne();
    assertThatThrownBy(() -> db.work(() -> db.execute("SELECT pg_stat_reset()")).seqScans("o.b"))
        .hasMessageContaining("were reset");
  }

  @Test
  void walWritesAreCountedOrRefused() {
    Work work = db.work(() -> db.execute("INSERT INTO t VALUES (0)"));

    if (TestServer.get().has(Capability.WAL_IO_STATISTICS)) {
      assertThat(work.walWrites()).isBetween(1L, 3L);
    } else {
      assertThatThrownBy(work::walWrites).hasMessageContaining("from PostgreSQL 18");
    }
  }

  @Test
  void whatWouldCountAsZeroIsRefused() {
    assertThatThrownBy(() -> db.work(() -> db.execute("BEGIN")))
        .hasMessageContaining("inside a transaction");
    db.execute("ROLLBACK; SET track_counts = off");
    assertThatThrownBy(() -> db.work(() -> db.rows(SCAN))).hasMessageContaining("track_counts=off");
  }

  @Test
  void aCheckedExceptionIsASetUpError() {
    Action failing =
        () -> {
          throw new IOException("no file");
        };

    assertThatThrownBy(() -> db.work(failing))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no file");
  }
}
