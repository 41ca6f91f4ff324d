package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.RunTests;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sampling until settled against the source's fixed repetitions, each in a JVM with 512 MB. */
class ScanMethodsBenchmark {
  private record Outcome(double seconds, List<String> verdicts) {}

  @Test
  void defaultRunAgainstTheSourcesProtocol(@TempDir Path results) throws Exception {
    Outcome adaptive = run(results, Map.of());
    Outcome protocol = run(results, Map.of("planfacts.reps", "100", "planfacts.sweepReps", "20"));

    Target.report(
        "ScanMethodsIT, default against the source's protocol",
        List.of(adaptive.seconds()),
        List.of(protocol.seconds()),
        "s",
        1 / 3.0);
    assertThat(adaptive.verdicts()).isEqualTo(protocol.verdicts());
  }

  private static Outcome run(Path results, Map<String, String> knobs) throws Exception {
    Map<String, String> settings = new HashMap<>(knobs);
    settings.put("planfacts.server", "embedded");
    settings.put("planfacts.results", results.toString());
    long start = System.nanoTime();
    try (ChildJvm child =
        ChildJvm.start(settings, RunTests.class, "io.github.planfacts.stories.ScanMethodsIT")) {
      assertThat(child.awaitExit(Duration.ofMinutes(30))).as(child::output).isZero();
      return new Outcome(
          (System.nanoTime() - start) / 1e9,
          FactsFile.rows(results, "story", "fact", "verdict").stream()
              .filter(row -> !row.endsWith("|reported"))
              .toList());
    }
  }
}
