package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.support.ShopRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** What the audit adds to a whole suite, in time and in memory. */
class SuiteAuditBenchmark {
  private static final int TURNS = 3;

  private record Build(double seconds, String tally, List<String> findings) {}

  @Test
  void aMillionStatementsFitIn64Megabytes(@TempDir Path folder) throws Exception {
    try (ShopRuns shop = new ShopRuns(folder)) {
      ShopRuns.Run run =
          shop.run(Map.of("planfacts.audit", "check", "_JAVA_OPTIONS", "-Xmx64m"), "Million");

      assertThat(run.exit()).as(run.output()).isZero();
      assertThat(shop.file("audit.md")).content().contains("ran 1,000,000 statements");
      Progress.say("BENCHMARK 1,000,000 statements, each with a text of its own, in 64 MB: met");
    }
  }

  /** Each folder in {@code -Dsuites=DIR,DIR} is a compiled Maven module with the dependency. */
  @TestFactory
  Stream<DynamicTest> suites() {
    String folders = System.getProperty("suites", "");
    assumeTrue(!folders.isEmpty(), "Needs -Dsuites=DIR,DIR");
    return Stream.of(folders.split(","))
        .map(Path::of)
        .map(module -> DynamicTest.dynamicTest(module.toString(), () -> compare(module)));
  }

  private static void compare(Path module) throws IOException {
    List<Build> with = new ArrayList<>();
    List<Build> without = new ArrayList<>();
    for (int turn = 0; turn < 2 * TURNS; turn++) {
      boolean isOn = turn % 4 == 1 || turn % 4 == 2;
      (isOn ? with : without).add(build(module, isOn ? "report" : "off"));
    }

    Target.report(
        module.getFileName() + " with the audit, against without",
        with.stream().map(Build::seconds).toList(),
        without.stream().map(Build::seconds).toList(),
        "s",
        1.25);
    assertThat(Stream.concat(with.stream(), without.stream()).map(Build::tally).distinct())
        .hasSize(1);
    assertThat(with.stream().map(Build::findings).distinct()).hasSize(1);
  }

  private static Build build(Path module, String mode) throws IOException {
    List<String> command =
        List.of(
            Path.of("mvnw").toAbsolutePath().toString(),
            "-B",
            "surefire:test",
            "-Dplanfacts.audit=" + mode);
    long start = System.nanoTime();
    Command.Result result = Command.run(Command.builder(command, module), Duration.ofMinutes(20));
    double seconds = (System.nanoTime() - start) / 1e9;
    assertThat(result.succeeded()).as(result.output()).isTrue();
    Progress.say(
        "%s, audit %s: %s s".formatted(module.getFileName(), mode, Text.significant(seconds, 3)));
    return new Build(
        seconds,
        result.output().replaceFirst("(?s).*(Tests run: [^\\n]*).*", "$1"),
        mode.equals("off") ? List.of() : findings(module));
  }

  private static List<String> findings(Path module) throws IOException {
    String csv = Files.readString(module.resolve("target/results/audit.csv"));
    return CSVParser.parse(csv, CSVFormat.DEFAULT).stream()
        .map(row -> row.toList().subList(0, 6).toString())
        .sorted()
        .toList();
  }
}
