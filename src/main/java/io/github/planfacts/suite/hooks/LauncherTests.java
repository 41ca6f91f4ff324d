package io.github.planfacts.suite.hooks;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.suite.judging.Reports;
import io.github.planfacts.suite.judging.SuiteAudit;
import io.github.planfacts.suite.reports.AuditReports;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Disabled;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Follows the tests of one session, and has their statements judged as each ends. */
final class LauncherTests implements TestExecutionListener {
  private final JvmAudit jvm;
  private final SuiteAudit audit;
  private final Reports reports;
  private final Set<String> givenClasses = ConcurrentHashMap.newKeySet();
  private volatile @Nullable TestPlan plan;

  private LauncherTests(JvmAudit jvm) {
    this.jvm = jvm;
    this.audit = jvm.audit();
    this.reports = new AuditReports(audit.results());
  }

  /** It is empty if the audit is off. */
  static Optional<LauncherTests> start() {
    Configuration.rejectMisspeltAudit();
    return JvmAudit.isWanted()
        ? Optional.of(new LauncherTests(JvmAudit.enter()))
        : Optional.empty();
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    boolean isFirst = plan == null;
    plan = started;
    for (TestIdentifier next : LauncherDiscovery.all(started).toList()) {
      if (next.getSource().orElse(null) instanceof ClassSource source) {
        jvm.tally().addClass(source.getJavaClass());
        audit.recorder().addTestClass(source.getJavaClass());
        if (started.getParent(next).filter(started.getRoots()::contains).isPresent()) {
          givenClasses.add(StringUtils.substringBefore(source.getClassName(), "$"));
        }
      }
      if (started.getChildren(next).isEmpty()) {
        jvm.tally().addPlanned(next.getUniqueId());
      }
    }
    if (isFirst) {
      audit.begin(jvm.tally().soFar(), reports);
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.isTest()) {
      audit
          .recorder()
          .tests()
          .begin(
              test.getSource().orElse(null) instanceof MethodSource source
                  ? source.getClassName().replaceFirst(".*\\.", "") + "." + source.getMethodName()
                  : test.getDisplayName());
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest()) {
      audit.recorder().tests().end();
    }
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      jvm.tally().addFlaw();
    } else {
      jvm.tally().addFinished(test.getUniqueId());
    }
    audit.testEnded();
  }

  /** A test that is skipped for want of Docker runs elsewhere, and a disabled one nowhere. */
  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    TestPlan current = plan;
    if (current != null && isDisabled(test)) {
      Stream.concat(Stream.of(test), current.getDescendants(test).stream())
          .forEach(next -> jvm.tally().addFinished(next.getUniqueId()));
    } else {
      jvm.tally().addFlaw();
    }
  }

  private static boolean isDisabled(TestIdentifier test) {
    TestSource source = test.getSource().orElse(null);
    return source instanceof MethodSource method
        ? AnnotationSupport.isAnnotated(method.getJavaMethod(), Disabled.class)
        : source instanceof ClassSource type
            && AnnotationSupport.isAnnotated(type.getJavaClass(), Disabled.class);
  }

  /** A build tool also opens sessions only to find tests. */
  void end() {
    if (jvm.leave() && plan != null) {
      audit.conclude(jvm.tally().soFar(), givenClasses, new LauncherDiscovery(), reports);
    }
  }
}
