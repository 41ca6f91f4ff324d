package io.github.planfacts;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import java.util.List;

/**
 * Lets a story read its knobs, given as {@code -Dplanfacts.name=…} or {@code PLANFACTS_NAME}.
 * Unknown names and bad values throw {@link SetupException}.
 */
public final class Settings {
  private Settings() {}

  /** The value of a numeric setting such as {@code planfacts.rows}. */
  public static long number(String name, long whenUnset) {
    return Configuration.read().number(Setting.named(name)).orElse(whenUnset);
  }

  /** Whether {@code planfacts.scale=full} asks for the published, multi-gigabyte sizes. */
  public static boolean isFullScale() {
    return Configuration.read().fullScale();
  }

  /** The values of a list setting such as {@code planfacts.sweep}. */
  public static List<Long> numbers(String name, List<Long> whenUnset) {
    return Configuration.read().numbers(Setting.named(name)).orElse(whenUnset);
  }
}
