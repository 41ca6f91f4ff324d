package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.LocalServers;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.RunTests;
import io.github.planfacts.support.Shell;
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

/** The scan stories against their floor, the source's protocol and a tenth of the rows. */
class ScanMethodsBenchmark {
  private static final String VERSION = "16.14";
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  private record Outcome(double seconds, double peakMegabytes, List<String> verdicts) {}

  /** Maven runs in a copy of the built project, since this build is using the original. */
  @Test
  void mavenAgainstEachStatementOnceUnderPsql(@TempDir Path copy) throws Exception {
    Client psql = Client.require("psql", "18");
    LocalServers.home(VERSION);
    Shell.run("cp", "-Rp", ".", copy.toString());
    ProcessBuilder maven =
        new ProcessBuilder(
                "./mvnw",
                "-B",
                "verify",
                "-DskipUnitTests",
                "-Dit.test=ScanMethodsIT",
                "-Dplanfacts.server=embedded")
            .directory(copy.toFile());

    long start = System.nanoTime();
    LocalServers.onBareServer(
        VERSION,
        port ->
            Shell.run(
                psql.program().toString(),
                "-Xq",
                "--set=ON_ERROR_STOP=1",
                "--host=127.0.0.1",
                "--port=" + port,
                "--username=postgres",
                "--file=src/test/resources/benchmark/scan-floor.sql"));
    long between = System.nanoTime();
    Shell.run(maven);

    Target.report(
        "ScanMethodsIT under Maven, against its floor",
        List.of((System.nanoTime() - between) / 1e9),
        List.of((between - start) / 1e9),
        "s",
        2.5);
  }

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
