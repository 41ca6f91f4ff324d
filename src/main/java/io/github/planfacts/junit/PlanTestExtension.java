package io.github.planfacts.junit;

import static io.github.planfacts.junit.Resources.owned;
import static io.github.planfacts.junit.Resources.run;
import static io.github.planfacts.junit.Resources.stage;
import static io.github.planfacts.junit.Resources.store;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.evidence.AllureReport;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.TestRecord;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Carries out the contract of {@link PlanTest}. */
final class PlanTestExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        ParameterResolver,
        InvocationInterceptor,
        TestWatcher {
  private static final List<Class<?>> PARAMETERS =
      List.of(PgSession.class, DataSource.class, CapturingDataSource.class, PostgresServer.class);
  private static final boolean HAS_ALLURE =
      ReflectionSupport.tryToLoadClass("io.qameta.allure.Allure").toOptional().isPresent();

  /** Otherwise an outer class's constructor would get another database than its nested test. */
  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  /** Here a skip or an error arrives as it is; from a parameter, JUnit would wrap it. */
  @Override
  public void beforeAll(ExtensionContext context) {
    Stage stage = stage(context);
    if (AnnotationSupport.findAnnotatedMethods(
            context.getRequiredTestClass(), BeforeAll.class, HierarchyTraversalMode.TOP_DOWN)
        .stream()
        .anyMatch(method -> method.getParameterCount() > 0)) {
      try {
        stage.dataSource();
      } catch (SetupException | TestAbortedException e) {
        conclude(context, "set-up", Optional.of(e), stage.journal());
        throw e;
      }
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Stage stage = stage(context);
    Method test = context.getRequiredTestMethod();
    Map<String, String> published = new LinkedHashMap<>();
    AnnotationSupport.findRepeatableAnnotations(test, Published.class)
        .forEach(figure -> published.put(figure.fact(), figure.value()));
    Journal journal = run(context).journal(stage.folder(test.getName()), published);
    store(context).put(Journal.class, journal);
    // Seeding is no test's evidence, and here its errors arrive unwrapped.
    if (takesDatabase(context)) {
      Journal.unrecorded(stage::dataSource);
    }
    journal.inherit(stage.journal());
    Journal.use(journal);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Journal.use(null);
    Journal journal = store(context).remove(Journal.class, Journal.class);
    if (journal == null) {
      return;
    }
    Optional<Throwable> thrown =
        context
            .getExecutionException()
            .or(() -> Optional.ofNullable(store(context).get(Throwable.class, Throwable.class)));
    if (thrown.isEmpty() && !journal.unreadVerdicts().isEmpty()) {
      SetupException unasserted =
          new SetupException(
              "Measured as a claim but never asserted: %s. End with assertThat(...).holds() or .exists(), call a guard's holds(), or use a report method."
                  .formatted(String.join("; ", journal.unreadVerdicts())));
      conclude(context, context.getDisplayName(), Optional.of(unasserted), journal);
      throw unasserted;
    }
    conclude(context, context.getDisplayName(), thrown, journal);
  }

  /** A factory passes whatever its dynamic tests do, so its record takes their first failure. */
  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    try {
      invocation.proceed();
    } catch (TestAbortedException skipped) {
      throw skipped;
    } catch (Throwable failure) {
      ExtensionContext factory = context;
      while (factory.getTestMethod().isEmpty()) {
        factory = factory.getParent().orElseThrow();
      }
      store(factory).getOrComputeIfAbsent(Throwable.class, key -> failure);
      throw failure;
    }
  }

  @Override
  public void testDisabled(ExtensionContext context, Optional<String> reason) {
    Journal empty = run(context).journal(stage(context).folder("disabled"), Map.of());
    conclude(
        context,
        context.getDisplayName(),
        Optional.of(new TestAbortedException(reason.orElse("Disabled"))),
        empty);
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    recordOutsideTests(invocation, method, context, stage(context).journal());
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Journal journal = run(context).journal(stage(context).folder("afterAll"), Map.of());
    recordOutsideTests(invocation, method, context, journal);
    if (Outcome.wasOnlyReported(journal.facts())) {
      conclude(context, method.getExecutable().getName(), Optional.empty(), journal);
    }
  }

  /** No test will run to tell of a failure here, so it gets a record of its own. */
  private static void recordOutsideTests(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context,
      Journal journal)
      throws Throwable {
    Journal before = Journal.use(journal);
    try {
      invocation.proceed();
    } catch (Throwable failure) {
      conclude(context, method.getExecutable().getName(), Optional.of(failure), journal);
      throw failure;
    } finally {
      Journal.use(before);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return PARAMETERS.contains(parameter.getParameter().getType());
  }

  /** A class that starts its own servers needs no other. */
  private static boolean takesDatabase(ExtensionContext context) {
    return Stream.concat(
            context.getEnclosingTestClasses().stream(), Stream.of(context.getRequiredTestClass()))
        .<Executable>flatMap(
            type ->
                Stream.concat(
                    Stream.of(type.getDeclaredConstructors()),
                    ReflectionSupport.streamMethods(
                        type, method -> true, HierarchyTraversalMode.TOP_DOWN)))
        .filter(
            executable ->
                !executable.isSynthetic() && !Modifier.isPrivate(executable.getModifiers()))
        .flatMap(executable -> Stream.of(executable.getParameterTypes()))
        .anyMatch(PARAMETERS::contains);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    try {
      if (type == PostgresServer.class) {
        return stage(context).server();
      }
      DataSource source = stage(context).dataSource();
      if (type == CapturingDataSource.class) {
        return owned(context, CapturingDataSource.class, () -> CapturingDataSource.wrap(source));
      }
      return type == DataSource.class
          ? source
          : owned(context, PgSession.class, () -> PgSession.open(source));
    } catch (SetupException e) {
      // JUnit would put the method's signature before any other exception's message.
      throw new ParameterResolutionException(e.getMessage(), e);
    }
  }

  private static void conclude(
      ExtensionContext context, String name, Optional<Throwable> thrown, Journal journal) {
    Stage stage = stage(context);
    Optional<PostgresServer> server = stage.startedServer();
    if (thrown.filter(SetupException.class::isInstance).isPresent()) {
      server
          .map(PostgresServer::log)
          .filter(log -> !log.isEmpty())
          .ifPresent(log -> journal.file("server.log", log));
    }
    journal.saveLogs();
    List<Fact> facts = journal.facts();
    TestRecord test =
        new TestRecord(
            stage.story(),
            stage.subject(),
            AnnotationSupport.findAnnotation(context.getRequiredTestClass(), Claim.class)
                .map(Claim::value)
                .orElse(""),
            stage.source(),
            journal.servers().or(() -> server.map(Object::toString)).orElse("no server"),
            Outcome.of(name, thrown, facts),
            facts,
            journal.notes());
    run(context).files().add(test);
    if (HAS_ALLURE) {
      AllureReport.publish(test, journal);
    }
  }
}
