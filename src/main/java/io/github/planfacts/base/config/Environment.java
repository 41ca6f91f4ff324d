package io.github.planfacts.base.config;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one class that reads system properties and environment variables, and knows the class path.
 */
public final class Environment {
  private Environment() {}

  /** A system property. A blank one counts as unset. */
  public static Optional<String> property(String name) {
    return nonBlank(System.getProperty(name));
  }

  /** A property that every JVM has, such as {@code os.name}. */
  public static String standard(String name) {
    return System.getProperty(name, "");
  }

  /** An environment variable. A blank one counts as unset. */
  public static Optional<String> variable(String name) {
    return nonBlank(System.getenv(name));
  }

  public static Map<String, String> variables() {
    return System.getenv();
  }

  /** Whether the user's build has this class of an optional library. It is not loaded. */
  public static boolean hasClass(String name) {
    return Environment.class.getClassLoader().getResource(name.replace('.', '/') + ".class")
        != null;
  }

  static Set<String> propertyNames() {
    return System.getProperties().stringPropertyNames();
  }

  private static Optional<String> nonBlank(@Nullable String value) {
    return value == null || value.isBlank() ? Optional.empty() : Optional.of(value.strip());
  }
}
