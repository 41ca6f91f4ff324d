package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.RunTests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scan stories against the source's protocol and against a tenth of the rows, a JVM each. */
class ScanMethodsBenchmark {
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  private record Outcome(double seconds, double peakMegabytes, List<String> verdicts) {}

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

  @Test
  void tenTimesTheRows(@TempDir Path results) throws Exception {
    Outcome tenth = run(results, Map.of("planfacts.timings", "off", "planfacts.rows", "500000"));
    Outcome whole = run(results, Map.of("planfacts.timings", "off"));

    String what = "ScanMethodsIT's counters at ten times the rows: ";
    Target.report(what + "time", List.of(whole.seconds()), List.of(tenth.seconds()), "s", 10);
    Target.report(
        what + "the JVM's memory",
        List.of(whole.peakMegabytes()),
        List.of(tenth.peakMegabytes()),
        "MB",
        1.25);
  }

  /** The most that a process had resident, as Linux tells it until the process ends. */
  private static double peakMegabytes(long pid) throws InterruptedException {
    double peak = 0;
    try {
      while (true) {
        Matcher line = PEAK.matcher(Files.readString(Path.of("/proc/" + pid + "/status")));
        peak = line.find() ? Long.parseLong(line.group(1)) / 1024.0 : peak;
        Thread.sleep(100);
      }
    } catch (IOException ended) {
      return peak;
    }
  }

  private static Outcome run(Path results, Map<String, String> knobs) throws Exception {
    Map<String, String> settings = new HashMap<>(knobs);
    settings.put("planfacts.server", "embedded");
    settings.put("planfacts.results", results.toString());
    long start = System.nanoTime();
    try (ChildJvm child =
        ChildJvm.start(settings, RunTests.class, "io.github.planfacts.stories.ScanMethodsIT")) {
      double peak = peakMegabytes(child.pid());
      assertThat(child.awaitExit(Duration.ofMinutes(30))).as(child::output).isZero();
      return new Outcome(
          (System.nanoTime() - start) / 1e9,
          peak,
          FactsFile.rows(results, "story", "fact", "verdict").stream()
              .filter(row -> !row.endsWith("|reported"))
              .toList());
    }
  }
}
