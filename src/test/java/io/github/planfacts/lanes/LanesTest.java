package io.github.planfacts.lanes;

import static io.github.planfacts.lanes.Lanes.Lane.DEFAULT_SERVER;
import static io.github.planfacts.lanes.Lanes.Lane.OTHER_SERVERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.sql.Action;
import io.github.planfacts.support.Eventually;
import io.github.planfacts.support.Given;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

class LanesTest {
  private static final AtomicInteger STEPS = new AtomicInteger();
  private static final AtomicInteger ON_THE_DEFAULT_SERVER = new AtomicInteger();
  private static final AtomicBoolean TIMED = new AtomicBoolean();

  @TempDir Path results;

  @PlanTest
  static class Busy {
    @BeforeAll
    static void enter() {
      assertThat(ON_THE_DEFAULT_SERVER.incrementAndGet()).as("classes in this lane").isOne();
    }

    @RepeatedTest(100)
    void worksUntilTheTimingIsOver() throws InterruptedException {
      for (int step = 0; step < 10 && !TIMED.get(); step++) {
        Thread.sleep(5);
        STEPS.incrementAndGet();
      }
    }

    @AfterAll
    static void leave() {
      ON_THE_DEFAULT_SERVER.decrementAndGet();
    }
  }

  static class AlsoBusy extends Busy {}

  @PlanTest(version = "16")
  static class OnAnotherServer {
    @BeforeAll
    static void awaitTheOtherLane() {
      Eventually.holds(() -> STEPS.get() > 0);
    }

    @Test
    @Order(1)
    @Timed
    void timesAlone() {
      Set<Integer> seen = new HashSet<>();
      Action watch =
          () -> {
            seen.add(STEPS.get());
            Thread.sleep(20);
          };

      Timing.of(Variant.of("a", watch), Variant.of("b", watch)).median("a");

      assertThat(seen).as("the other lane's count of steps").hasSize(1);
    }

    @Test
    @Order(2)
    void thenTheOtherLaneGoesOn() {
      int before = STEPS.get();

      Eventually.holds(() -> STEPS.get() > before);
    }

    @AfterAll
    static void end() {
      TIMED.set(true);
    }
  }

  @PlanTest(version = "16")
  static class OnTwoServers {
    @Nested
    @PlanTest(version = "18.6")
    class Inner {}
  }

  @PlanTest
  static class Unmarked {
    @Test
    void times() {
      Timing.of(Variant.of("a", () -> Thread.sleep(1)), Variant.of("b", () -> Thread.sleep(1)))
          .median("a");
    }
  }

  private Stream<TestExecutionResult> inLanes(Class<?>... stories) {
    EngineTestKit.Builder engine =
        EngineTestKit.engine("junit-jupiter")
            .enableImplicitConfigurationParameters(true)
            .configurationParameters(
                Map.of(
                    "junit.jupiter.execution.parallel.enabled", "true",
                    "junit.jupiter.execution.parallel.mode.classes.default", "concurrent",
                    "junit.jupiter.execution.parallel.config.strategy", "fixed",
                    "junit.jupiter.execution.parallel.config.fixed.parallelism", "4",
                    "junit.jupiter.extensions.autodetection.enabled", "true"));
    Stream.of(stories).forEach(story -> engine.selectors(selectClass(story)));
    return Given.settings(
            Map.of("planfacts.server", "embedded", "planfacts.results", results.toString()),
            () -> engine.execute())
        .testEvents()
        .finished()
        .map(end -> end.getRequiredPayload(TestExecutionResult.class));
  }

  @Test
  void classesOnDifferentServersOverlapExceptWhileOneTimes() {
    assertThat(inLanes(Busy.class, AlsoBusy.class, OnAnotherServer.class))
        .hasSize(202)
        .containsOnly(TestExecutionResult.successful());
  }

  @Test
  void aTestThatTimesWithoutSayingSoFails() {
    assertThat(inLanes(Unmarked.class).flatMap(result -> result.getThrowable().stream()))
        .singleElement(THROWABLE)
        .hasMessageEndingWith("Mark it @Timed.");
  }

  private static Set<Lanes.Lane> lanes(Class<?> story, String setting, String value) {
    return Given.settings(
        Map.of("planfacts.server", "embedded", setting, value), () -> new Lanes().of(story));
  }

  @Test
  void aClassTakesTheLaneOfEveryServerThatItMayUse() {
    assertThat(lanes(OnAnotherServer.class, "planfacts.timings", "on")).containsOnly(OTHER_SERVERS);
    assertThat(lanes(OnAnotherServer.class, "planfacts.version", "17"))
        .containsOnly(DEFAULT_SERVER);
    assertThat(lanes(OnAnotherServer.class, "planfacts.scale", "full")).hasSize(2);
    assertThat(lanes(OnTwoServers.class, "planfacts.timings", "on")).hasSize(2);
    assertThat(lanes(String.class, "planfacts.timings", "on")).hasSize(2);
  }
}
