package io.github.planfacts.base.config;

import io.github.planfacts.SetupException;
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
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/**
 * The settings at one moment. A public method reads them once and hands this value down, so a
 * property that a test sets counts from its next call on, and never changes in the middle of one.
 */
public final class Configuration {
  private static final List<Setting> OF_THE_EXPERIMENT =
      List.of(
          Setting.SETTINGS,
          Setting.TIMINGS,
          Setting.GUARDS,
          Setting.BASELINES,
          Setting.SCALE,
          Setting.LOCALE,
          Setting.UNDER_TEST,
          Setting.REPS,
          Setting.SWEEP_REPS);

  private final Map<Setting, String> given = new EnumMap<>(Setting.class);

  /** The values of the project's own knobs, by name. Only a checked configuration has them. */
  private final Map<String, String> knobs = new TreeMap<>();

  private Configuration() {
    for (Setting setting : Setting.values()) {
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
    List<Knob> declared = Knob.declared();
    rejectUnknown(
        Environment.propertyNames().stream()
            .filter(name -> Strings.CI.startsWith(name, Setting.PREFIX)),
        Stream.concat(Setting.properties().stream(), declared.stream().map(Knob::property))
            .toList());
    rejectUnknown(
        Environment.variables().keySet().stream()
            .filter(name -> name.startsWith(Setting.ENVIRONMENT_PREFIX)),
        Stream.concat(
                Stream.of(Setting.values()).map(Setting::variable),
                declared.stream().map(Knob::variable))
            .toList());
    Configuration configuration = read();
    configuration.given.forEach(Setting::check);
    for (Knob knob : declared) {
      knob.values()
          .ifPresent(checked -> configuration.knobs.put(knob.name(), knob.given().orElseThrow()));
    }
    return configuration;
  }

  private static void rejectUnknown(Stream<String> names, List<String> known) {
    Optional<String> unknown = names.filter(name -> !known.contains(name)).findFirst();
    if (unknown.isPresent()) {
      throw new SetupException(
          Setting.unknown(unknown.get(), known)
              + " A story's own knob must be declared in "
              + Knob.FILE
              + ".");
    }
  }

  public Optional<String> value(Setting setting) {
    Optional<String> value = Optional.ofNullable(given.get(setting));
    value.ifPresent(setting::check);
    return value;
  }

  public Optional<Long> number(Setting setting) {
    return value(setting).map(text -> SettingValues.number(text, 0, Long.MAX_VALUE));
  }

  /** Every setting that was given, by its full name, except the URL, which may hold a password. */
  public Map<String, String> shown() {
    Map<String, String> shown = new TreeMap<>();
    given.forEach((setting, value) -> shown.put(setting.property(), Passwords.masked(value)));
    knobs.forEach((name, value) -> shown.put(Setting.PREFIX + name, value));
    shown.remove(Setting.URL.property());
    return shown;
  }

  /** The given settings that change what a story measures or how it is judged. It may be empty. */
  public String experiment() {
    Stream<String> settings =
        OF_THE_EXPERIMENT.stream()
            .filter(given::containsKey)
            .map(
                setting ->
                    setting.property().substring(Setting.PREFIX.length())
                        + "="
                        + given.get(setting));
    return Stream.concat(settings, knobs.entrySet().stream().map(Object::toString))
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
        throw new SetupException(Setting.unknown(name, List.of(audit)));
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

  /** Whether each build in a comparison keeps what its own ANALYZE found. */
  public boolean keepsOwnStatistics() {
    return is(Setting.STATISTICS, "own");
  }

  /** Of which statements a whole workload's instructions are counted: quick, all or off. */
  public String instructions() {
    return value(Setting.INSTRUCTIONS).orElse("quick");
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
