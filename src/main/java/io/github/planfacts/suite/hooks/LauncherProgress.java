package io.github.planfacts.suite.hooks;

import io.github.planfacts.report.run.RunPosition;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Follows the tests as JUnit runs them, so that a long step can say how far the run is. */
final class LauncherProgress implements TestExecutionListener {
  private final Set<String> ended = ConcurrentHashMap.newKeySet();
  private @Nullable TestPlan plan;
  private @Nullable RunPosition position;

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    this.plan = plan;
    position = new RunPosition(plan.countTestIdentifiers(TestIdentifier::isTest));
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier test) {
    if (position != null && test.isTest()) {
      position.planOneMore();
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (position != null && test.getSource().orElse(null) instanceof ClassSource type) {
      position.start(ClassUtils.getShortClassName(type.getClassName()));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    end(test);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    end(test);
  }

  /** A class that is skipped, or whose set-up fails, ends the tests in it. */
  private void end(TestIdentifier test) {
    if (plan != null && position != null) {
      position.end(
          Stream.concat(Stream.of(test), plan.getDescendants(test).stream())
              .filter(next -> next.isTest() && ended.add(next.getUniqueId()))
              .count());
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    if (position != null) {
      position.close();
    }
    ended.clear();
  }
}
