package io.github.planfacts.suite.hooks;

import io.github.planfacts.base.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * Starts and ends the audit, and the count of tests for the console, with JUnit's launcher, which
 * finds this class as a service. The verdict is thrown as the session closes, since the launcher
 * swallows what any other listener throws.
 */
public final class LauncherHook implements LauncherSessionListener {
  private @Nullable LauncherTests tests;

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    Configuration.rejectMisspeltAudit();
    session.getLauncher().registerTestExecutionListeners(new LauncherProgress());
    if (JvmAudit.isWanted()) {
      tests = new LauncherTests(JvmAudit.enter());
      session.getLauncher().registerTestExecutionListeners(tests);
    }
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    if (tests != null) {
      tests.end();
    }
  }
}
