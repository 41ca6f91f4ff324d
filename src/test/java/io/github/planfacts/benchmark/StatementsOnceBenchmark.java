package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.LocalServers;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.RunTests;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * The small measurements against the server's own time for their statements, run once without
 * timings.
 */
class StatementsOnceBenchmark {
  private static final Pattern LOGGED =
      Pattern.compile("LOG:  duration: ([\\d.]+) ms  execute [^:]*: (.*)");

  @TempDir Path results;
  private String serverLog = "";

  @Test
  void smallMeasurements() {
    String[] classes =
        Stream.of("IndexesIT", "WritesIT", "DurabilityIT", "SortsAndWorkersIT")
            .map("io.github.planfacts.stories.small.%s"::formatted)
            .toArray(String[]::new);
    double whole = run(Map.of(), classes);
    run(
        Map.of("planfacts.timings", "off", "planfacts.settings", "log_min_duration_statement=5"),
        classes);

    assertThat(serverLog.split("INSERT INTO orders", -1)).as("around the one seeding").hasSize(2);
    double statements =
        LOGGED
            .matcher(serverLog)
            .results()
            .mapToDouble(line -> Double.parseDouble(line.group(1)))
            .sum();
    Target.report(
        "The small measurements against their statements once",
        List.of(whole),
        List.of(statements / 1e3),
        "s",
        2);
  }

  /** The seconds that the class takes. Its server's log is read just before the server goes. */
  private double run(Map<String, String> more, String... classes) {
    Map<String, String> settings = new HashMap<>(more);
    settings.putAll(
        Map.of("planfacts.server", "embedded", "planfacts.results", results.toString()));
    SummaryGeneratingListener listener =
        new SummaryGeneratingListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            super.executionFinished(test, result);
            if (test.getLegacyReportingName().endsWith("IT")) {
              serverLog = Uncheck.get(LocalServers::logsOfThisJvm);
            }
          }
        };
    long start = System.nanoTime();
    assertThat(Given.settings(settings, () -> RunTests.run(false, listener, classes)).getFailures())
        .isEmpty();
    return (System.nanoTime() - start) / 1e9;
  }
}
