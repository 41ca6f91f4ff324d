package io.github.planfacts.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The settings that the library itself reads, typed and with their defaults. */
public final class Config {
  private Config() {}

  /** Lets the build check the settings before it runs any test. */
  public static void main(String[] args) {
    check();
  }

  /** Rejects any unknown {@code planfacts} name and any bad value. */
  public static void check() {
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.regionMatches(true, 0, Setting.PREFIX, 0, Setting.PREFIX.length()))
        .forEach(Setting::named);
    List<String> variables =
        Arrays.stream(Setting.values()).flatMap(setting -> setting.variables().stream()).toList();
    for (String name : System.getenv().keySet()) {
      if (name.startsWith(Setting.ENVIRONMENT_PREFIX) && !variables.contains(name)) {
        throw Setting.unknown(name, variables);
      }
    }
    Arrays.stream(Setting.values()).forEach(Setting::value);
  }

  public static Map<String, String> sessionSettings() {
    return Setting.SETTINGS.value().map(Values::sessionSettings).orElse(Map.of());
  }

  public static boolean timingsOff() {
    return Setting.TIMINGS.value().filter("off"::equals).isPresent();
  }

  public static boolean timingsStrict() {
    return Setting.TIMINGS.value().filter("strict"::equals).isPresent();
  }

  public static boolean reportOnly() {
    return Setting.GUARDS.value().filter("report"::equals).isPresent();
  }

  public static boolean writesBaselines() {
    return Setting.BASELINES.value().filter("write"::equals).isPresent();
  }

  public static boolean fullScale() {
    return Setting.SCALE.value().filter("full"::equals).isPresent();
  }

  public static Path results() {
    return Values.path(Setting.RESULTS.value().orElse("target/results"));
  }

  /** How long one statement or one program may take. */
  public static Duration timeout() {
    return Duration.ofSeconds(Setting.TIMEOUT.number().orElse(600L));
  }

  /** Longer than {@link #timeout}, so that a live server's own error arrives first. */
  public static Duration networkTimeout() {
    return timeout().plusSeconds(5);
  }
}
