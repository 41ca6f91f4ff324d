package io.github.planfacts.junit;

import static io.github.planfacts.junit.Stores.fixture;
import static io.github.planfacts.junit.Stores.run;
import static io.github.planfacts.junit.Stores.store;

import io.github.planfacts.SetupException;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.Outcome;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.run.TestSignals;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.opentest4j.TestAbortedException;

/** Gives each test of a {@link PlanTest} a journal, and publishes it when the test has ended. */
final class PlanTestExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback,
        InvocationInterceptor,
        TestWatcher {
  /** A test under way. A factory passes whatever its dynamic tests throw, so that is kept here. */
  private record Running(
      Journal journal, CurrentTest.Binding binding, List<Throwable> ofDynamicTests) {}

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  /** Here a skip or an error arrives as it is. From a parameter, JUnit would wrap it. */
  @Override
  public void beforeAll(ExtensionContext context) {
    ClassFixture fixture = fixture(context);
    if (AnnotationSupport.findAnnotatedMethods(
            context.getRequiredTestClass(), BeforeAll.class, HierarchyTraversalMode.TOP_DOWN)
        .stream()
        .anyMatch(method -> method.getParameterCount() > 0)) {
      try {
        CurrentTest.with(TestContext.of(fixture.journal()).withoutEvidence(), fixture::dataSource);
      } catch (SetupException | TestAbortedException e) {
        fixture.publish("set-up", Optional.of(e), fixture.journal());
        throw e;
      }
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    ClassFixture fixture = fixture(context);
    Method test = context.getRequiredTestMethod();
    Journal journal = fixture.newJournal(test.getName(), PublishedFigures.of(test));
    Running running =
        new Running(journal, CurrentTest.begin(journal), new CopyOnWriteArrayList<>());
    store(context).put(Running.class, running);
    // Seeding is no test's evidence, and here its errors arrive unwrapped.
    if (DatabaseParameters.areTakenIn(context)) {
      CurrentTest.withoutEvidence(fixture::dataSource);
    }
    journal.inherit(fixture.journal());
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Running test = store(context).remove(Running.class, Running.class);
    if (test == null) {
      return;
    }
    test.binding().close();
    ClassFixture fixture = fixture(context);
    Journal journal = test.journal();
    Optional<Throwable> thrown =
        gravest(context.getExecutionException(), test.ofDynamicTests().stream());
    Optional<Throwable> unthrown = Outcome.unthrown(thrown, journal, run(context).configuration());
    boolean complete = thrown.isEmpty() && unthrown.isEmpty() && journal.unraised().isEmpty();
    Method method = context.getRequiredTestMethod();
    Optional<Throwable> own =
        fixture
            .figures()
            .ofTest(method, journal.facts(), complete)
            .or(() -> unthrown)
            .or(() -> complete ? fixture.answer(method, journal) : Optional.empty());
    Optional<Throwable> ending = gravest(thrown, own.stream());
    boolean failed = ending.filter(error -> !TestSignals.isSkip(error)).isPresent();
    fixture.recorded().put(context.getUniqueId(), failed);
    fixture.publish(context.getDisplayName(), ending, journal);
    own.ifPresent(ExceptionUtils::rethrow);
  }

  private static Optional<Throwable> gravest(Optional<Throwable> first, Stream<Throwable> others) {
    return Stream.concat(first.stream(), others).min(TestSignals.GRAVEST_FIRST);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    Optional<Throwable> unmatched = fixture(context).figures().ofTemplates();
    if (unmatched.isPresent()) {
      fixture(context).publishAlone("published figures", unmatched.get());
      ExceptionUtils.rethrow(unmatched.get());
    }
  }

  @Override
  public void testDisabled(ExtensionContext context, Optional<String> reason) {
    fixture(context)
        .publishAlone(
            context.getDisplayName(), new TestAbortedException(reason.orElse("Disabled")));
  }

  @Override
  public void testSuccessful(ExtensionContext context) {
    fixture(context).recorded().remove(context.getUniqueId());
  }

  @Override
  public void testAborted(ExtensionContext context, @Nullable Throwable cause) {
    if (fixture(context).recorded().remove(context.getUniqueId()) == null && cause != null) {
      fixture(context).publishAlone(context.getDisplayName(), cause);
    }
  }

  /** A constructor or another extension can fail a test before our callbacks, or after them. */
  @Override
  public void testFailed(ExtensionContext context, @Nullable Throwable cause) {
    Boolean asFailed = fixture(context).recorded().remove(context.getUniqueId());
    if (!Boolean.TRUE.equals(asFailed) && cause != null) {
      fixture(context)
          .publishAlone((asFailed == null ? "" : "after ") + context.getDisplayName(), cause);
    }
  }

  // JUnit may run any of these methods on another thread than the callbacks above, as @Timeout
  // does.

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInTest(invocation, context);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInTest(invocation, context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInTest(invocation, context);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInTest(invocation, context);
  }

  @Override
  public <T> T interceptTestFactoryMethod(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    return proceedInTest(invocation, context);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    ExtensionContext factory = context;
    while (factory.getTestMethod().isEmpty()) {
      factory = factory.getParent().orElseThrow();
    }
    try {
      proceedInTest(invocation, factory);
    } catch (TestAbortedException skipped) {
      throw skipped;
    } catch (Throwable failure) {
      running(factory).ifPresent(record -> record.ofDynamicTests().add(failure));
      throw failure;
    }
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedOutsideTests(invocation, method, context, fixture(context).journal());
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Journal journal = fixture(context).newJournal("afterAll", Map.of());
    proceedOutsideTests(invocation, method, context, journal);
    if (!journal.unraised().isEmpty()) {
      fixture(context).publish(method.getExecutable().getName(), Optional.empty(), journal);
    }
  }

  private static <T> T proceedInTest(Invocation<T> invocation, ExtensionContext context)
      throws Throwable {
    EvidenceListener listener =
        running(context).<EvidenceListener>map(Running::journal).orElse(EvidenceListener.NONE);
    return CurrentTest.with(TestContext.of(listener), invocation::proceed);
  }

  /** No test will run to tell of a failure here, so it gets a record of its own. */
  private static void proceedOutsideTests(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context,
      Journal journal)
      throws Throwable {
    try {
      CurrentTest.Binding binding = CurrentTest.begin(journal);
      try {
        invocation.proceed();
      } finally {
        binding.close();
      }
      Outcome.ofOtherThreads(journal).ifPresent(ExceptionUtils::rethrow);
    } catch (Throwable failure) {
      fixture(context).publish(method.getExecutable().getName(), Optional.of(failure), journal);
      throw failure;
    }
  }

  private static Optional<Running> running(ExtensionContext context) {
    return Optional.ofNullable(store(context).get(Running.class, Running.class));
  }
}
