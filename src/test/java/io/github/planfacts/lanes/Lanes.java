package io.github.planfacts.lanes;

import io.github.planfacts.Settings;
import io.github.planfacts.SetupException;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.report.run.TimingGate;
import io.github.planfacts.server.ServerSpec;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Runs two story classes at a time, never on the same server: they would share its WAL, its buffers
 * and its crashes. JUnit starts every class at once, and each waits here for its lane. A test that
 * times something has the machine to itself. The profile "lanes" in pom.xml turns this on.
 */
public final class Lanes implements BeforeAllCallback, AfterEachCallback {
  /** The stories on the default version take about as long as all the others. */
  enum Lane {
    DEFAULT_SERVER,
    OTHER_SERVERS
  }

  private static final String DEFAULT_VERSION = "18";

  private final Map<Lane, Semaphore> turns = new EnumMap<>(Lane.class);

  public Lanes() {
    EnumSet.allOf(Lane.class).forEach(lane -> turns.put(lane, new Semaphore(1, true)));
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    if (!context.getEnclosingTestClasses().isEmpty()) {
      return;
    }
    Set<Lane> lanes = of(context.getRequiredTestClass());
    lanes.forEach(lane -> turns.get(lane).acquireUninterruptibly());
    TimingGate.join();
    // It is stored first, so it is closed last, once the class's database is dropped.
    AutoCloseable release =
        () -> {
          TimingGate.leave();
          lanes.forEach(lane -> turns.get(lane).release());
        };
    context.getStore(ExtensionContext.Namespace.create(Lanes.class)).put(Lanes.class, release);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    TimingGate.endTiming();
  }

  /** The lanes of a class and those nested in it. One that cannot be placed takes both. */
  synchronized Set<Lane> of(Class<?> story) {
    Set<Lane> lanes = EnumSet.noneOf(Lane.class);
    try {
      addLanes(story, lanes);
    } catch (SetupException leftForTheStoryToReport) {
      return EnumSet.allOf(Lane.class);
    }
    // At full scale, two stories would need twice the disk, and evict each other's pages.
    return lanes.isEmpty() || Settings.isFullScale() ? EnumSet.allOf(Lane.class) : lanes;
  }

  private static void addLanes(Class<?> type, Set<Lane> lanes) {
    AnnotationSupport.findAnnotation(type, PlanTest.class)
        .map(test -> ServerSpec.fromSettings(test.version()))
        .map(ServerSpec.fromSettings(DEFAULT_VERSION)::equals)
        .ifPresent(isDefault -> lanes.add(isDefault ? Lane.DEFAULT_SERVER : Lane.OTHER_SERVERS));
    ReflectionSupport.findNestedClasses(type, nested -> true)
        .forEach(nested -> addLanes(nested, lanes));
  }
}
