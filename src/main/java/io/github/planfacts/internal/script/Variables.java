package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a script has given a name with {@code \set}. */
final class Variables {
  private static final Pattern NAME = Pattern.compile("(['\"]?)([\\w\\P{ASCII}]+)\\1");

  private final Map<String, String> values = new HashMap<>();

  /** So many characters stand for the value. */
  record Use(int length, String value) {}

  void set(String name, String value) {
    values.put(name, value);
  }

  void unset(String name) {
    values.remove(name);
  }

  /**
   * The use at the start of what follows a colon: {@code name}, {@code 'name'} or {@code "name"}.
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
                  case "'" -> " " + Text.literal(value);
                  case "\"" -> Text.identifier(value);
                  default -> value;
                })
        .map(value -> new Use(name.end(), value));
  }
}
