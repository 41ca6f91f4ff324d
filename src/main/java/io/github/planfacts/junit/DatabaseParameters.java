package io.github.planfacts.junit;

import static io.github.planfacts.junit.Stores.fixture;
import static io.github.planfacts.junit.Stores.owned;

import io.github.planfacts.SetupException;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Gives test and lifecycle methods their session, their data sources and their server. */
final class DatabaseParameters implements ParameterResolver {
  private static final List<Class<?>> PARAMETERS =
      List.of(PgSession.class, DataSource.class, CapturingDataSource.class, PostgresServer.class);

  /** Otherwise an outer class's constructor would get another database than its nested test. */
  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return PARAMETERS.contains(parameter.getParameter().getType());
  }

  /** A class that starts its own servers needs no other. */
  static boolean areTakenIn(ExtensionContext context) {
    return Stores.classes(context).stream()
        .map(ExtensionContext::getRequiredTestClass)
        .<Executable>flatMap(
            type ->
                Stream.concat(
                    Stream.of(type.getDeclaredConstructors()),
                    ReflectionSupport.findMethods(
                        type, method -> true, HierarchyTraversalMode.TOP_DOWN)
                        .stream()))
        .filter(
            executable ->
                !executable.isSynthetic() && !Modifier.isPrivate(executable.getModifiers()))
        .flatMap(executable -> Stream.of(executable.getParameterTypes()))
        .anyMatch(PARAMETERS::contains);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    if (parameter.getDeclaringExecutable() instanceof Constructor && isOfNoTest(context)) {
      throw new ParameterResolutionException(
          "Before JUnit 5.12, a constructor cannot be given the %s of its test. Take it in a @BeforeEach method, or use JUnit 5.12 or later."
              .formatted(type.getSimpleName()));
    }
    try {
      if (type == PostgresServer.class) {
        return fixture(context).server();
      }
      DataSource source = fixture(context).dataSource();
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

  /** An older JUnit makes each test's instance in the context of the class. */
  private static boolean isOfNoTest(ExtensionContext context) {
    return context.getTestMethod().isEmpty()
        && context.getTestInstanceLifecycle().orElse(null) == TestInstance.Lifecycle.PER_METHOD;
  }
}
