package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.evidence.AllureReport;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.RunFiles;
import io.github.planfacts.internal.evidence.TestRecord;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** Carries out the contract of {@link PlanTest}. */
final class PlanTestExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver, InvocationInterceptor {
  private static final boolean HAS_ALLURE =
      ReflectionSupport.tryToLoadClass("io.qameta.allure.Allure").toOptional().isPresent();

  /** Otherwise an outer class's constructor would get another database than its nested test. */
  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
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
    Journal.unrecorded(stage::dataSource);
    journal.inherit(stage.journal());
    Journal.use(journal);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Journal.use(null);
    Journal journal = store(context).remove(Journal.class, Journal.class);
    if (journal != null) {
      conclude(context, context.getDisplayName(), context.getExecutionException(), journal);
    }
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Journal journal = stage(context).journal();
    Journal before = Journal.use(journal);
    try {
      invocation.proceed();
    } catch (Throwable failure) {
      // No test will run to say so.
      conclude(context, method.getExecutable().getName(), Optional.of(failure), journal);
      throw failure;
    } finally {
      Journal.use(before);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return List.of(PgSession.class, DataSource.class, PostgresServer.class)
        .contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    try {
      if (type == PostgresServer.class) {
        return stage(context).server();
      }
      DataSource source = stage(context).dataSource();
      return type == DataSource.class
          ? source
          : owned(context, PgSession.class, () -> PgSession.open(source));
    } catch (SetupException e) {
      if (context.getTestMethod().isEmpty()) {
        conclude(context, "set-up", Optional.of(e), stage(context).journal());
      }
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
    List<Fact> facts = journal.facts();
    TestRecord test =
        new TestRecord(
            stage.story(),
            AnnotationSupport.findAnnotation(context.getRequiredTestClass(), Claim.class)
                .map(Claim::value)
                .orElse(""),
            stage.source(),
            server.map(Object::toString).orElse("no server"),
            Outcome.of(name, thrown, facts),
            facts,
            journal.notes());
    run(context).files().add(test);
    Progress.say(RunFiles.line(test));
    if (HAS_ALLURE) {
      AllureReport.publish(test, journal);
    }
  }

  private static Run run(ExtensionContext context) {
    return owned(context.getRoot(), Run.class, Run::new);
  }

  private static Stage stage(ExtensionContext context) {
    List<ExtensionContext> classes = new ArrayList<>();
    for (ExtensionContext next = context; next != null; next = next.getParent().orElse(null)) {
      if (next.getElement().filter(Class.class::isInstance).isPresent()) {
        classes.add(0, next);
      }
    }
    Run run = run(context);
    return owned(
        classes.get(classes.size() - 1),
        Stage.class,
        () -> {
          List<Class<?>> types =
              classes.stream()
                  .<Class<?>>map(ExtensionContext::getRequiredTestClass)
                  .distinct()
                  .toList();
          PlanTest innermost =
              types.stream()
                  .flatMap(type -> AnnotationSupport.findAnnotation(type, PlanTest.class).stream())
                  .reduce((outer, inner) -> inner)
                  .orElseThrow();
          return new Stage(run, innermost, types.stream().map(Class::getSimpleName).toList());
        });
  }

  /** A resource of this very context, closed with it. */
  private static <T extends AutoCloseable> T owned(
      ExtensionContext context, Class<T> type, Supplier<T> create) {
    return type.cast(
        store(context)
            .getOrComputeIfAbsent(type, key -> new Owned(create.get()), Owned.class)
            .value());
  }

  // Look-ups climb to the parent's store, so each context gets a namespace of its own.
  private static ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(
        ExtensionContext.Namespace.create(PlanTestExtension.class, context.getUniqueId()));
  }

  /** Before 5.13, JUnit closes only a CloseableResource. */
  @SuppressWarnings({"deprecation", "try"})
  private record Owned(AutoCloseable value)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() throws Exception {
      value.close();
    }
  }
}
