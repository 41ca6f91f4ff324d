package io.github.planfacts.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  /** The given settings that change what a story measures or how it is judged; may be empty. */
  public static String experiment() {
    return Stream.of(
            Setting.SETTINGS,
            Setting.TIMINGS,
            Setting.GUARDS,
            Setting.BASELINES,
            Setting.SCALE,
            Setting.UNDER_TEST,
            Setting.ROWS,
            Setting.REPS,
            Setting.SWEEP_REPS,
            Setting.RANGE_WIDTH,
            Setting.SWEEP)
        .flatMap(
            setting ->
                setting
                    .value()
                    .map(
                        value ->
                            setting.property().substring(Setting.PREFIX.length()) + "=" + value)
                    .stream())
        .map(Text::withoutPasswords)
        .collect(Collectors.joining(", "));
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
