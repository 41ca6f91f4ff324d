package io.github.planfacts.base.config;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Every setting that planfacts knows, with the values that it takes. */
@SuppressWarnings("ImmutableEnumChecker") // The checks are stateless.
public enum Setting {
  SERVER("server", SettingValues::server),
  VERSION("version", Versions::exact),
  IMAGE("image", SettingValues::image),
  // May hold a password, so it is checked where it is parsed and never echoed.
  URL("url", value -> {}),
  SETTINGS("settings", SettingValues::sessionSettings),
  TIMINGS("timings", value -> SettingValues.oneOf(value, List.of("on", "off", "strict"))),
  GUARDS("guards", value -> SettingValues.oneOf(value, List.of("fail", "report"))),
  AUDIT("audit", value -> SettingValues.oneOf(value, List.of("off", "report", "check", "accept"))),
  SIZES("sizes", SettingValues::sizes),
  VALUES("values", value -> SettingValues.oneOf(value, List.of("hide", "show"))),
  BASELINES("baselines", value -> SettingValues.oneOf(value, List.of("check", "write"))),
  BASELINE_DIR("baselineDir", SettingValues::path),
  SCALE("scale", value -> SettingValues.oneOf(value, List.of("default", "full"))),
  UNDER_TEST("underTest", SettingValues::toggle),
  BASELINE("baseline", SettingValues::build),
  CANDIDATE("candidate", SettingValues::build),
  STATISTICS("statistics", value -> SettingValues.oneOf(value, List.of("same", "own"))),
  INSTRUCTIONS("instructions", value -> SettingValues.oneOf(value, List.of("quick", "all", "off"))),
  PGBENCH("pgbench", SettingValues::path),
  SOURCE("source", SettingValues::pathOrUrl),
  CONFIGURE("configure", SettingValues::configureFlags),
  CFLAGS("cflags", value -> {}),
  REPS("reps", value -> SettingValues.number(value, 3, 100_000)),
  SWEEP_REPS("sweepReps", value -> SettingValues.number(value, 3, 100_000)),
  RESULTS("results", SettingValues::path),
  TIMEOUT("timeout", value -> SettingValues.number(value, 1, 1_000_000)),
  LOCALE("locale", SettingValues::locale),
  REAL_DATA("realData", value -> SettingValues.oneOf(value, List.of("refuse", "allow"))),
  STORY("story", value -> {}),
  REPOSITORY("repository", SettingValues::url),
  WORK_DIR("workDir", SettingValues::path);

  static final String PREFIX = "planfacts.";
  static final String ENVIRONMENT_PREFIX = "PLANFACTS_";

  private final String property;
  private final Consumer<String> check;

  Setting(String name, Consumer<String> check) {
    this.property = PREFIX + name;
    this.check = check;
  }

  static List<String> properties() {
    return Arrays.stream(values()).map(Setting::property).toList();
  }

  static String unknown(String name, List<String> known) {
    return "Unknown setting " + Passwords.masked(name) + "." + Text.suggestion(name, known);
  }

  public String property() {
    return property;
  }

  String variable() {
    return ENVIRONMENT_PREFIX + name();
  }

  /** The system property, or else the environment variable, before any check. */
  Optional<String> given() {
    return Environment.property(property)
        .or(() -> Environment.variable(variable()))
        .or(() -> this == RESULTS ? Environment.variable("RESULTS_DIR") : Optional.empty());
  }

  void check(String value) {
    try {
      check.accept(value);
    } catch (SetupException e) {
      throw badValue(property, e);
    }
  }

  /** A server's URL may have been given to the wrong setting, so the message is masked. */
  static SetupException badValue(String property, SetupException cause) {
    return new SetupException(
        "Bad value for " + property + ". " + Passwords.masked(String.valueOf(cause.getMessage())));
  }
}
