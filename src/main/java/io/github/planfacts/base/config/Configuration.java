package io.github.planfacts.base.config;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The settings at one moment. A public method reads them once and hands this value down, so a
 * property that a test sets counts from its next call on, and never changes in the middle of one.
 */
public final class Configuration {
  private static final List<Setting> ALL = List.of(Setting.values());
  private static final List<Setting> OF_THE_EXPERIMENT =
      List.of(
          Setting.SETTINGS,
          Setting.TIMINGS,
          Setting.GUARDS,
          Setting.BASELINES,
          Setting.SCALE,
          Setting.LOCALE,
          Setting.UNDER_TEST,
          Setting.ROWS,
          Setting.REPS,
          Setting.SWEEP_REPS,
          Setting.RANGE_WIDTH,
          Setting.SWEEP);

  private final Map<Setting, String> given = new EnumMap<>(Setting.class);

  private Configuration() {
    for (Setting setting : ALL) {
      setting.given().ifPresent(value -> given.put(setting, value));
    }
  }

  /** Lets the build check the settings before it runs any test. */
  public static void main(String[] args) {
    readChecked();
  }

  /** Reads the settings. A bad value is an error once it is asked for. */
  public static Configuration read() {
    return new Configuration();
  }

  /** Reads the settings, and rejects any unknown {@code planfacts} name and any bad value. */
  public static Configuration readChecked() {
    Environment.propertyNames().stream()
        .filter(name -> name.regionMatches(true, 0, Setting.PREFIX, 0, Setting.PREFIX.length()))
        .forEach(Setting::named);
    List<String> variables = ALL.stream().map(Setting::variable).toList();
    for (String name : Environment.variables().keySet()) {
      if (name.startsWith(Setting.ENVIRONMENT_PREFIX) && !variables.contains(name)) {
        throw Setting.unknown(name, variables);
      }
    }
    Configuration configuration = read();
    configuration.given.forEach(Setting::check);
    return configuration;
  }

  public Optional<String> value(Setting setting) {
    Optional<String> value = Optional.ofNullable(given.get(setting));
    value.ifPresent(setting::check);
    return value;
  }

  public Optional<Long> number(Setting setting) {
    return value(setting).map(text -> SettingValues.number(text, 0, Long.MAX_VALUE));
  }

  public Optional<List<Long>> numbers(Setting setting) {
    return value(setting).map(SettingValues::sweep);
  }

  /** Every setting that was given, by its full name, except the URL, which may hold a password. */
  public Map<String, String> shown() {
    Map<String, String> shown = new TreeMap<>();
    given.forEach((setting, value) -> shown.put(setting.property(), Passwords.masked(value)));
    shown.remove(Setting.URL.property());
    return shown;
  }

  /** The given settings that change what a story measures or how it is judged. It may be empty. */
  public String experiment() {
    return OF_THE_EXPERIMENT.stream()
        .filter(given::containsKey)
        .map(
            setting ->
                setting.property().substring(Setting.PREFIX.length()) + "=" + given.get(setting))
        .map(Passwords::masked)
        .collect(Collectors.joining(", "));
  }

  public Map<String, String> sessionSettings() {
    return value(Setting.SETTINGS).map(SettingValues::sessionSettings).orElse(Map.of());
  }

  public boolean timingsOff() {
    return is(Setting.TIMINGS, "off");
  }

  public boolean timingsStrict() {
    return is(Setting.TIMINGS, "strict");
  }

  public boolean reportOnly() {
    return is(Setting.GUARDS, "report");
  }

  /** One of off, report, check and accept. */
  public String audit() {
    return value(Setting.AUDIT).orElse("off");
  }

  /** A misspelt {@code planfacts.audit} would turn a build's gate off in silence. */
  public static void rejectMisspeltAudit() {
    String audit = Setting.AUDIT.property();
    for (String name : Environment.propertyNames()) {
      if (!name.equals(audit) && Text.edits(name.toLowerCase(Locale.ROOT), audit) <= 2) {
        throw Setting.unknown(name, List.of(audit));
      }
    }
  }

  /** For the audit: assumed, actual, or the path of a file. */
  public String sizes() {
    return value(Setting.SIZES).orElse("assumed");
  }

  /** Whether the audit's files may quote the values that the tests bound. */
  public boolean showsValues() {
    return is(Setting.VALUES, "show");
  }

  public boolean writesBaselines() {
    return is(Setting.BASELINES, "write");
  }

  public boolean allowsRealData() {
    return is(Setting.REAL_DATA, "allow");
  }

  /** The locale of the databases that planfacts makes, if one was asked for. */
  public Optional<String> locale() {
    return value(Setting.LOCALE);
  }

  public boolean fullScale() {
    return is(Setting.SCALE, "full");
  }

  public Path results() {
    return SettingValues.path(value(Setting.RESULTS).orElse("target/results"));
  }

  public Path baselineDirectory() {
    return SettingValues.path(value(Setting.BASELINE_DIR).orElse("src/test/resources/planfacts"));
  }

  /** How long one statement or one program may take. */
  public Duration timeout() {
    return Duration.ofSeconds(number(Setting.TIMEOUT).orElse(600L));
  }

  /** This is longer than {@link #timeout}, so that a live server's own error arrives first. */
  public Duration networkTimeout() {
    return timeout().plusSeconds(5);
  }

  private boolean is(Setting setting, String choice) {
    return value(setting).filter(choice::equals).isPresent();
  }
}
