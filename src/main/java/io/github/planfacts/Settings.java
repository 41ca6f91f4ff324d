package io.github.planfacts;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Knob;
import java.util.List;

/**
 * Lets a story read its own knobs, given as {@code -Dplanfacts.name=…} or {@code PLANFACTS_NAME}.
 * Each is declared in {@code planfacts-knobs.properties} among the tests' resources:
 *
 * <pre>
 * orders = number from 1000 to 1000000
 * pageSizes = points from 1 to 500
 * </pre>
 *
 * <p>An undeclared name or a bad value throws {@link SetupException}.
 */
public final class Settings {
  private Settings() {}

  /** The value of a knob that is a number, such as {@code planfacts.orders}. */
  public static long number(String name, long whenUnset) {
    return Knob.named(name, false).values().map(values -> values.get(0)).orElse(whenUnset);
  }

  /** The points of a knob such as {@code planfacts.pageSizes}: two or more, in rising order. */
  public static List<Long> numbers(String name, List<Long> whenUnset) {
    return Knob.named(name, true).values().orElse(whenUnset);
  }

  /** Whether {@code planfacts.scale=full} asks for the published, multi-gigabyte sizes. */
  public static boolean isFullScale() {
    return Configuration.read().fullScale();
  }
}
