package io.github.planfacts.base.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.Strings;

/**
 * A setting that a project declares for its own stories. A name that nobody declared is rejected,
 * so that a misspelt one cannot run the wrong experiment.
 *
 * @param isList whether it takes the points of a sweep, rather than one number
 */
public record Knob(String name, boolean isList, long least, long most) {
  static final String FILE = "planfacts-knobs.properties";
  private static final Pattern DECLARATION =
      Pattern.compile("(number|points)\\s+from\\s+(\\S+)\\s+to\\s+(\\S+)");

  /** Those in the file on the class path, by name. */
  static List<Knob> declared() {
    Properties lines = new Properties();
    URL file = Thread.currentThread().getContextClassLoader().getResource(FILE);
    if (file != null) {
      try (Reader text =
          new InputStreamReader(
              BOMInputStream.builder().setInputStream(file.openStream()).get(), UTF_8)) {
        lines.load(text);
      } catch (IOException | IllegalArgumentException e) {
        throw new SetupException("Could not read " + file + ": " + e.getMessage(), e);
      }
    }
    return lines.stringPropertyNames().stream()
        .sorted()
        .map(name -> of(name, lines.getProperty(name).strip()))
        .toList();
  }

  private static Knob of(String name, String declaration) {
    if (name.indexOf(0) >= 0) {
      throw new SetupException(FILE + " is in UTF-16. Save it as UTF-8.");
    }
    Matcher parts = DECLARATION.matcher(declaration);
    if (!name.matches("[a-z][a-zA-Z0-9]*") || !parts.matches()) {
      throw new SetupException(
          "%s has '%s = %s'. Write a line such as 'orders = number from 1000 to 1000000' or 'pageSizes = points from 1 to 500', without the prefix planfacts."
              .formatted(FILE, name, declaration));
    }
    if (Setting.properties().stream().anyMatch((Setting.PREFIX + name)::equalsIgnoreCase)) {
      throw new SetupException(
          "%s declares %s, which is one of planfacts' own settings. Rename it."
              .formatted(FILE, name));
    }
    try {
      long least = SettingValues.number(parts.group(2), 0, Long.MAX_VALUE);
      long most = SettingValues.number(parts.group(3), least, Long.MAX_VALUE);
      return new Knob(name, parts.group(1).equals("points"), least, most);
    } catch (SetupException e) {
      throw new SetupException(
          "%s gives %s a bad range. %s".formatted(FILE, name, e.getMessage()), e);
    }
  }

  /** The knob with this full name, which must take that kind of value. */
  public static Knob named(String property, boolean isList) {
    return declared().stream()
        .filter(knob -> knob.property().equals(property) && knob.isList == isList)
        .findFirst()
        .orElseThrow(
            () ->
                new SetupException(
                    "The knob %s is not declared with the word %3$s. Add a line such as '%2$s = %3$s from 1 to 1000' to %4$s among the tests' resources."
                        .formatted(
                            property,
                            Strings.CS.removeStart(property, Setting.PREFIX),
                            isList ? "points" : "number",
                            FILE)));
  }

  String property() {
    return Setting.PREFIX + name;
  }

  String variable() {
    return Setting.ENVIRONMENT_PREFIX + name.replaceAll("(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
  }

  /** The system property, or else the environment variable, before any check. */
  Optional<String> given() {
    return Environment.property(property()).or(() -> Environment.variable(variable()));
  }

  /** Its one number or its points in order, if it was given. */
  public Optional<List<Long>> values() {
    try {
      return given()
          .map(text -> isList ? points(text) : List.of(SettingValues.number(text, least, most)));
    } catch (SetupException e) {
      throw Setting.badValue(property(), e);
    }
  }

  private List<Long> points(String text) {
    List<Long> points =
        Arrays.stream(text.split("[,\\s]+"))
            .map(point -> SettingValues.number(point, least, most))
            .distinct()
            .sorted()
            .toList();
    if (points.size() < 2) {
      throw new SetupException(
          "A sweep needs two points or more, such as %s,%s.".formatted(least, most));
    }
    return points;
  }
}
