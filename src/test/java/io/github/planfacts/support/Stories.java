package io.github.planfacts.support;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

/** The tests of the project's stories in Java. */
public final class Stories {
  public static final List<Method> TESTS =
      new ClassFileImporter()
          .importPackages("io.github.planfacts.stories").stream()
              .filter(type -> type.getName().matches(".*IT(\\$.*)?"))
              .<Class<?>>map(JavaClass::reflect)
              .flatMap(type -> Stream.of(type.getDeclaredMethods()))
              .filter(
                  method ->
                      method.isAnnotationPresent(Test.class)
                          || method.isAnnotationPresent(ParameterizedTest.class))
              .toList();

  private Stories() {}

  /** As {@code -Dit.test} takes it. */
  public static String nameOf(Method test) {
    return test.getDeclaringClass().getName().replaceFirst(".*\\.", "") + "#" + test.getName();
  }
}
