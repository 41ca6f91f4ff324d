package io.github.planfacts.skips;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnSuites;
import io.github.planfacts.support.Stories;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;

/** The command that a skipped story gives. */
class SkipAdviceTest extends OnSuites {
  private static String advice(Method test) {
    return SkipAdvice.advised("Skipped.", test.getDeclaringClass(), Optional.of(test));
  }

  private static Method story(String name) {
    return Stories.TESTS.stream()
        .filter(test -> Stories.nameOf(test).equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static Map<String, String> settingsFor(String story) {
    return Pattern.compile(" -D(planfacts\\.\\w+)=(\\S+)")
        .matcher(advice(story(story)))
        .results()
        .collect(Collectors.toMap(setting -> setting.group(1), setting -> setting.group(2)));
  }

  @Test
  void eachStorysCommandSelectsItAndNoOther() {
    assertThat(Stories.TESTS).isNotEmpty().map(Stories::nameOf).doesNotHaveDuplicates();
    assertThat(Stories.TESTS)
        .allSatisfy(
            test ->
                assertThat(advice(test))
                    .containsPattern("With [1-9]\\d* GB of free disk")
                    .contains(
                        "./mvnw verify -DskipUnitTests -Dit.test='" + Stories.nameOf(test) + "'"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CommitsIT$PgbenchCommits#throughput",
        "EvictionMatrixIT$LargeMatrix#worker",
        "EvictionMatrixIT$LargeMatrix#ioUring",
        "EvictionMatrixIT$LargeMatrix#sync"
      })
  void aStoryOfTheFullScaleGetsIt(String story) {
    String scale = settingsFor(story).getOrDefault("planfacts.scale", "default");

    assertThat(Given.settings(Map.of("planfacts.scale", scale), Settings::isFullScale)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"randomized", "ordered"})
  void aStoryOfThePatchGetsItsSourceAndOneWithTheSwitch(String method) {
    String name = "ReadAheadIT$IndexPrefetchPatch#" + method;
    String[] server = settingsFor(name).get("planfacts.server").split("[:+]", -1);

    assertThat(server[0]).isEqualTo("source");
    assertThat(advice(story(name))).containsSubsequence("curl ", " -o " + server[1], " && ./mvnw");
    assertThat(Path.of(server[2])).content().contains("debug_disable_indexscan_prefetch");
  }

  @Test
  void aRealSkipEndsWithItsCommand() {
    run(story("CommitsIT$PgbenchCommits#throughput").getDeclaringClass(), Map.of());

    assertThat(results.resolve("summary.txt"))
        .content()
        .contains(
            "only under -Dplanfacts.scale=full. With 1 GB of free disk, this runs the story: ./mvnw verify -DskipUnitTests -Dit.test='CommitsIT$PgbenchCommits#throughput' -Dplanfacts.scale=full\n");
  }

  @PlanTest
  @Needs(gigabytes = 2)
  static class Skipping {
    @Test
    void timed() {
      Timing.of(Variant.of("a", () -> {}));
    }

    @Test
    void undecided() {
      abort("Inconclusive: too noisy to tell.");
    }

    @Nested
    @Needs(gigabytes = 3)
    class OnOlderServer {
      @BeforeAll
      static void require(PostgresServer server) {
        server.require(Capability.EXPLAIN_IO);
      }

      @Test
      void unreached() {
        throw new AssertionError("It ran.");
      }
    }
  }

  @Test
  void theCommandSetsWhatTheLibraryAsksFor() {
    assertThat(
            run(Skipping.class, Map.of("planfacts.timings", "off"))
                .aborted()
                .map(event -> event.getRequiredPayload(TestExecutionResult.class))
                .map(result -> result.getThrowable().orElseThrow().getMessage()))
        .hasSize(3)
        .contains("Inconclusive: too noisy to tell.")
        .anyMatch(reason -> reason.endsWith("Test$Skipping#timed' -Dplanfacts.timings=on"))
        .anyMatch(reason -> reason.matches(".*3 GB.*\\$OnOlderServer' -Dplanfacts.version=19"));
  }
}
