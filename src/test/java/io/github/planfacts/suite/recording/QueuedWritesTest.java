package io.github.planfacts.suite.recording;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The example for Spring has the same with a real Hibernate. */
class QueuedWritesTest {
  private static final Caller APPLICATION =
      new Caller(
          true,
          new Site("A.b", "A.java", 3, ""),
          "A.b",
          "",
          0,
          0,
          Caller.Entrance.ONCE,
          Optional.empty(),
          true,
          false);
  private static final Caller TEST = Caller.notTheApplication(false);
  private static final Caller TESTS_FLUSH = Caller.notTheApplication(true);

  private final QueuedWrites writes = new QueuedWrites();

  private Caller flushed(String statement) {
    return writes.ownerOf(statement, "test", TESTS_FLUSH, "transaction");
  }

  @Test
  void aDeleteThatTheApplicationQueuedIsItsOwnUntilTheFlushEnds() {
    writes.queued("test", TEST, false);
    writes.queued("test", APPLICATION, true);

    assertThat(flushed("insert into t values (?)")).isEqualTo(TESTS_FLUSH);
    assertThat(flushed("delete from t where id=?")).isEqualTo(APPLICATION);
    writes.ownerOf("select count(*) from t", "test", TEST, "transaction");
    assertThat(flushed("delete from t where id=?")).isEqualTo(TESTS_FLUSH);
  }

  @Test
  void aChangeThatNobodyAnnouncedFollowsTheApplicationsQueryButTheTestsDeleteDoesNot() {
    writes.ownerOf("select * from t", "test", APPLICATION, "transaction");
    writes.queued("test", TEST, true);

    assertThat(flushed("update t set a=? where id=?")).isEqualTo(APPLICATION);
    assertThat(flushed("delete from t where id=?")).isEqualTo(TESTS_FLUSH);
    assertThat(writes.ownerOf("update t set a=?", "test", TESTS_FLUSH, "another"))
        .isEqualTo(TESTS_FLUSH);
  }
}
