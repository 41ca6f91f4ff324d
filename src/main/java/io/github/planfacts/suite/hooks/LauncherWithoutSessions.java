package io.github.planfacts.suite.hooks;

import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Stands in for {@link LauncherHook} under Surefire 2.22, the default of Spring Boot 2.7 and 3.0.
 * That brings launcher 1.3 whatever JUnit the project has. This launcher has no sessions, but what
 * a listener throws fails the build. Under any other launcher, this service does nothing.
 */
public final class LauncherWithoutSessions implements TestExecutionListener {
  private Optional<LauncherTests> tests = Optional.empty();

  /** Some later launchers lack sessions too, but they would swallow the verdict. */
  static boolean isNeeded() {
    return String.valueOf(TestPlan.class.getPackage().getImplementationVersion())
        .startsWith("1.3.");
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    tests = isNeeded() ? LauncherTests.start() : Optional.empty();
    tests.ifPresent(listener -> listener.testPlanExecutionStarted(plan));
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    tests.ifPresent(listener -> listener.executionStarted(test));
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    tests.ifPresent(listener -> listener.executionSkipped(test, reason));
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    tests.ifPresent(listener -> listener.executionFinished(test, result));
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    tests.ifPresent(LauncherTests::end);
  }
}
