package io.github.planfacts.lanes;

import io.github.planfacts.Settings;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.server.ServerSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Runs two story classes at a time, never on the same server: they would share its WAL, its buffers
 * and its crashes. JUnit starts every class at once, and each waits here for its lane. A {@link
 * Timed} test has the machine to itself. The profile "lanes" in pom.xml turns this on.
 *
 * <p>A lane goes to the waiting class with the lowest {@link Order}. A timed test has to wait for
 * the other lane's test to end, so the long tests of the scan methods come first, beside the
 * classes that take no times.
 */
public final class Lanes
    implements BeforeAllCallback, BeforeTestExecutionCallback, AfterTestExecutionCallback {
  /** The stories on the default version take about as long as all the others. */
  enum Lane {
    DEFAULT_SERVER,
    OTHER_SERVERS
  }

  private static final String DEFAULT_VERSION = "18";

  private record Claimant(Set<Lane> lanes, int order) {}

  private final Set<Lane> taken = EnumSet.noneOf(Lane.class);
  private final List<Claimant> waiting = new ArrayList<>();

  /** It is fair, so that a class that gives way queues behind the test that waits to time. */
  private final ReentrantReadWriteLock machine = new ReentrantReadWriteLock(true);

  @Override
  public void beforeAll(ExtensionContext context) throws InterruptedException {
    if (!context.getEnclosingTestClasses().isEmpty()) {
      return;
    }
    Set<Lane> lanes = of(context.getRequiredTestClass());
    take(
        new Claimant(
            lanes,
            AnnotationSupport.findAnnotation(context.getRequiredTestClass(), Order.class)
                .map(Order::value)
                .orElse(Order.DEFAULT)));
    machine.readLock().lock();
    // It is stored first, so it is closed last, once the class's database is dropped.
    AutoCloseable release =
        () -> {
          machine.readLock().unlock();
          leave(lanes);
        };
    context.getStore(ExtensionContext.Namespace.create(Lanes.class)).put(Lanes.class, release);
  }

  /** A class that needs both lanes holds neither while it waits, so that neither stands idle. */
  private synchronized void take(Claimant story) throws InterruptedException {
    waiting.add(story);
    try {
      while (!Collections.disjoint(taken, story.lanes()) || hasToGiveWay(story)) {
        wait();
      }
      taken.addAll(story.lanes());
    } finally {
      waiting.remove(story);
    }
  }

  private boolean hasToGiveWay(Claimant story) {
    return waiting.stream()
        .anyMatch(other -> other.order() < story.order() && other.lanes().equals(story.lanes()));
  }

  private synchronized void leave(Set<Lane> lanes) {
    taken.removeAll(lanes);
    notifyAll();
  }

  /** Here a timed test waits for the other lane to come between two tests, and keeps it there. */
  @Override
  public void beforeTestExecution(ExtensionContext context) {
    machine.readLock().unlock();
    if (isTimed(context) && !Configuration.read().timingsOff()) {
      machine.writeLock().lock();
    }
    machine.readLock().lock();
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    if (machine.isWriteLockedByCurrentThread()) {
      machine.writeLock().unlock();
    }
    if (!isTimed(context)
        && CurrentTest.listener() instanceof Journal test
        && !test.samples().isEmpty()) {
      throw new SetupException("This test took times beside another story. Mark it @Timed.");
    }
  }

  private static boolean isTimed(ExtensionContext context) {
    return context.getRequiredTestMethod().isAnnotationPresent(Timed.class);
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
