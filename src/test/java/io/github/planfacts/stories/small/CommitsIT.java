package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.measure.PgbenchComparison;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.skips.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The source's commits as it ran them, with pgbench. Run it with {@code ./mvnw verify
 * -DskipUnitTests -Dit.test=CommitsIT -Dplanfacts.scale=full}.
 */
@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@DisplayName("Small measurements: commits under pgbench")
@Tag(Figures.TAG)
@Needs(gigabytes = 1, settings = Needs.FULL_SCALE)
class CommitsIT {
  @Nested
  @Claim(
      "With synchronous_commit off, a commit does not wait for the WAL to reach the disk. So one client commits more single-row INSERTs in a second.")
  class PgbenchCommits {
    @Test
    @DisplayName("Under pgbench, commits go faster with synchronous_commit off, and reads do not")
    @Answer(
        "Single-row INSERTs reach {insert.sql, 1 client: candidate's throughput} with"
            + " synchronous_commit off, against {insert.sql, 1 client: baseline's throughput} with"
            + " it on. Reads reach {select.sql, 1 client: candidate's throughput}, against"
            + " {select.sql, 1 client: baseline's throughput}.")
    @Published(fact = "insert.sql, 1 client: baseline's throughput", value = "28101")
    @Published(fact = "insert.sql, 1 client: candidate's throughput", value = "64478")
    @Timed
    void throughput(@TempDir Path folder) throws IOException {
      assumeTrue(
          Settings.isFullScale(),
          "This needs pgbench and takes some minutes, so it runs only under -Dplanfacts.scale=full.");
      Path table =
          Files.writeString(folder.resolve("table.sql"), "CREATE TABLE commits (id bigint);");
      Path insert =
          Files.writeString(folder.resolve("insert.sql"), "INSERT INTO commits VALUES (1);");
      Path select =
          Files.writeString(folder.resolve("select.sql"), "SELECT count(*) FROM commits;");
      ServerSpec on = ServerSpec.fromSettings(Figures.VERSION);

      try (BuildComparison builds =
          BuildComparison.start(on, on.with("synchronous_commit", "off"), Dataset.scripts(table))) {
        PgbenchComparison writing = builds.compare(Pgbench.of(insert).transactions(10_000));
        PgbenchComparison reading = builds.compare(Pgbench.of(select).transactions(10_000));

        assertThat(writing.faster(1.25)).holds();
        assertThatFigure("control: speed-up of a read", reading.throughput().lower(), "x at least")
            .isAtMost(1.25);
      }
    }
  }
}
