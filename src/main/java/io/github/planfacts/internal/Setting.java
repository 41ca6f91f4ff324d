package io.github.planfacts.internal;

import io.github.planfacts.SetupException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** Every setting that planfacts knows, with the values that it takes. */
@SuppressWarnings("ImmutableEnumChecker") // The checks are stateless.
public enum Setting {
  SERVER("server", Values::server),
  VERSION("version", Versions::exact),
  IMAGE("image", Values::image),
  // May hold a password, so it is checked where it is parsed and never echoed.
  URL("url", value -> {}),
  SETTINGS("settings", Values::sessionSettings),
  TIMINGS("timings", value -> Values.oneOf(value, List.of("on", "off", "strict"))),
  GUARDS("guards", value -> Values.oneOf(value, List.of("fail", "report"))),
  BASELINES("baselines", value -> Values.oneOf(value, List.of("check", "write"))),
  BASELINE_DIR("baselineDir", Values::path),
  SCALE("scale", value -> Values.oneOf(value, List.of("default", "full"))),
  UNDER_TEST("underTest", Values::toggle),
  BASELINE("baseline", Values::build),
  CANDIDATE("candidate", Values::build),
  ROWS("rows", value -> Values.number(value, 10_000, 2_000_000_000)),
  REPS("reps", value -> Values.number(value, 3, 100_000)),
  SWEEP_REPS("sweepReps", value -> Values.number(value, 3, 100_000)),
  RANGE_WIDTH("rangeWidth", value -> Values.number(value, 1, 100_000)),
  SWEEP("sweep", Values::sweep),
  RESULTS("results", Values::path),
  TIMEOUT("timeout", value -> Values.number(value, 1, 1_000_000)),
  WORK_DIR("workDir", Values::path);

  static final String PREFIX = "planfacts.";
  static final String ENVIRONMENT_PREFIX = "PLANFACTS_";

  private final String property;
  private final Consumer<String> check;

  Setting(String name, Consumer<String> check) {
    this.property = PREFIX + name;
    this.check = check;
  }

  /** The setting with this full name. */
  public static Setting named(String property) {
    List<String> known = Arrays.stream(values()).map(Setting::property).toList();
    if (!known.contains(property)) {
      throw unknown(property, known);
    }
    return values()[known.indexOf(property)];
  }

  static SetupException unknown(String name, List<String> known) {
    return new SetupException("Unknown setting " + name + "." + Text.suggestion(name, known));
  }

  public String property() {
    return property;
  }

  /** The variable's name, with and without underscores between its words. */
  List<String> variables() {
    return List.of(
        ENVIRONMENT_PREFIX + name(), property.replace('.', '_').toUpperCase(Locale.ROOT));
  }

  /** The checked value: the system property, else the environment variable. Blank means unset. */
  public Optional<String> value() {
    Optional<String> value = nonBlank(Optional.ofNullable(System.getProperty(property)));
    for (String variable : variables()) {
      value = value.or(() -> environment(variable));
    }
    if (this == RESULTS) {
      value = value.or(() -> environment("RESULTS_DIR"));
    }
    try {
      value.ifPresent(check);
    } catch (SetupException e) {
      throw new SetupException("Bad value for " + property + ". " + e.getMessage());
    }
    return value;
  }

  public Optional<Long> number() {
    return value().map(text -> Values.number(text, 0, Long.MAX_VALUE));
  }

  public Optional<List<Long>> numbers() {
    return value().map(Values::sweep);
  }

  private static Optional<String> environment(String variable) {
    return nonBlank(Optional.ofNullable(System.getenv(variable)));
  }

  private static Optional<String> nonBlank(Optional<String> value) {
    return value.map(String::strip).filter(text -> !text.isEmpty());
  }
}
