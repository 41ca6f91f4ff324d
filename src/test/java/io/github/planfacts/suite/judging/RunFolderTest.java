package io.github.planfacts.suite.judging;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunFolderTest {
  private static final String ODD = "\"a\\\"\n\0 é \uD83D\uDE00, and half of it: \uD83D";

  @ParameterizedTest
  @ValueSource(doubles = {0.1, Double.POSITIVE_INFINITY, Double.NaN})
  void aPartComesBackAsItWasWritten(double weight, @TempDir Path results) throws IOException {
    Entry entry = new Entry("n-plus-one", "public.t", "SELECT ?", "A.b");
    Usage usage =
        new Usage(
            Long.MAX_VALUE,
            List.of(
                new Usage.Origin(new Site("A.b", "A.java", 3, "Books.find"), "B.java:7"),
                new Usage.Origin(new Site("", "", 0, ""), "")),
            List.of("ATest.b"));
    Observation.Evidence evidence =
        new Observation.Evidence(
            "head", ODD, "fix", "before", "after", "<svg/>", 1.5, List.of("public.t"));
    Part part =
        new Part(
            List.of(new Observation(entry, ODD, evidence, weight, usage)),
            List.of(new Observation(entry, "risk", evidence, weight, usage)),
            List.of(
                new Unjudged(entry, "new", "why", usage, null),
                new Unjudged(entry, "accepted", "why", usage, "")),
            List.of("a", "b"),
            1,
            2,
            List.of(),
            new TestsRun(
                List.of("ATest"), List.of("id", "other"), List.of("id"), true, List.of("root")));

    try (RunFolder folder = RunFolder.open(results, "run", List.of())) {
      assertThat(folder.join(part)).containsExactly(part);
    }
  }
}
