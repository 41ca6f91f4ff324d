package io.github.planfacts.support;

import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;

/** System properties for the length of a call. */
public final class Given {
  private Given() {}

  public static <T> T settings(Map<String, String> settings, Supplier<T> call) {
    Properties before = (Properties) System.getProperties().clone();
    settings.forEach(System::setProperty);
    try {
      return call.get();
    } finally {
      System.setProperties(before);
    }
  }

  public static void setting(String name, String value, Runnable call) {
    settings(
        Map.of(name, value),
        () -> {
          call.run();
          return name;
        });
  }
}
