package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.story.format.StoryPath;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.io.TempDir;

/** For tests that write a story, and run it on the test server. In a story, ~ ends a line too. */
abstract class OnStories {
  static final String LOOKUP = "~SELECT * FROM t WHERE id = 42;~";

  /** Four lines, after which t has 163 pages and an index on a. */
  static final String TABLE =
      """
      CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
      INSERT INTO t SELECT g, mod(g, 1000), g FROM generate_series(1, 30000) g;
      CREATE INDEX t_a ON t (a);
      VACUUM ANALYZE t;
      """;

  @TempDir Path folder;

  Path file(String name, String text) {
    return Uncheck.get(() -> Files.writeString(folder.resolve(name), text.replace('~', '\n')));
  }

  StoryResult run(String story) {
    return run(story, TestServer.get());
  }

  StoryResult run(String story, PostgresServer server) {
    Path file = file("story.sql", story);
    try (RunFiles files = new RunFiles(folder.resolve("results"), Configuration.read())) {
      try {
        return StoryResult.of(new StoryPath(file, "story.sql").read(), server, files);
      } catch (SetupException e) {
        return StoryResult.notRun("story.sql", "no server", e, files);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static StoryResult assertHolds(StoryResult result) {
    assertThat(result.failure()).isEmpty();
    assertThat(result.test().outcome().verdict()).isEqualTo(Verdict.HOLDS);
    return result;
  }

  static AbstractThrowableAssert<?, ?> assertBroken(StoryResult result) {
    assertThat(result.test().outcome().verdict())
        .as("%s", result.failure())
        .isEqualTo(Verdict.BROKEN);
    return assertThat(result.failure().orElseThrow()).isInstanceOf(AssertionError.class);
  }

  static void assertMistake(StoryResult result, int line, String message) {
    assertThat(result.failure().orElse(null))
        .as("%s", result.test().facts())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("story.sql, line " + line + ":")
        .hasMessageContaining(message);
  }
}
