package io.github.planfacts.suite.hooks;

import java.util.Optional;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * Starts and ends the audit, and the count of tests for the console, with JUnit's launcher, which
 * finds this class as a service. The verdict is thrown as the session closes, since the launcher
 * swallows what any other listener throws.
 */
public final class LauncherHook implements LauncherSessionListener {
  private Optional<LauncherTests> tests = Optional.empty();

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    tests = LauncherTests.start();
    session.getLauncher().registerTestExecutionListeners(new LauncherProgress());
    tests.ifPresent(session.getLauncher()::registerTestExecutionListeners);
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    tests.ifPresent(LauncherTests::end);
  }
}
