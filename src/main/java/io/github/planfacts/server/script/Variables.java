package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Quoting;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The psql variables that a script has defined with {@code \set}. */
final class Variables {
  private static final Pattern NAME = Pattern.compile("(['\"]?)([\\w\\P{ASCII}]+)\\1");

  private final Map<String, String> values = new HashMap<>();

  /** A reference to a variable: its length after the colon, and the text that replaces it. */
  record Use(int length, String value) {}

  void set(String name, String value) {
    values.put(name, value);
  }

  void unset(String name) {
    values.remove(name);
  }

  /**
   * Parses {@code name}, {@code 'name'} or {@code "name"} after a colon. Returns an empty value if
   * no defined variable is named there.
   */
  Optional<Use> at(CharSequence afterColon) {
    Matcher name = NAME.matcher(afterColon);
    if (!name.lookingAt()) {
      return Optional.empty();
    }
    return Optional.ofNullable(values.get(name.group(2)))
        .map(
            value ->
                switch (name.group(1)) {
                  case "'" -> " " + Quoting.literal(value);
                  case "\"" -> Quoting.identifier(value);
                  default -> value;
                })
        .map(value -> new Use(name.end(), value));
  }
}
