package io.github.planfacts.server.script;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The psql variables of a script. */
public final class Variables {
  private static final Pattern NAME = Pattern.compile("(['\"]?)([\\w\\P{ASCII}]+)\\1");
  private static final Pattern IS_DEFINED = Pattern.compile("\\{\\?([\\w\\P{ASCII}]+)}");

  private final Map<String, String> values = new HashMap<>();
  private final Map<String, String> fixed;
  private final Set<String> used = new HashSet<>();

  /** A reference to a variable: its length after the colon, and the text that replaces it. */
  public record Use(int length, String value) {}

  Variables() {
    this(Map.of());
  }

  /** These variables keep their values, whatever the script sets. */
  public Variables(Map<String, String> fixed) {
    this.fixed = fixed;
  }

  void set(String name, String value) {
    values.put(name, value);
  }

  void unset(String name) {
    values.remove(name);
  }

  /** Whether the variable's value has been put into any text. */
  public boolean wasUsed(String name) {
    return used.contains(name);
  }

  /**
   * Parses {@code name}, {@code 'name'}, {@code "name"} or {@code {?name}} after a colon. Returns
   * an empty value if no defined variable is named there.
   */
  public Optional<Use> at(CharSequence afterColon) {
    Matcher test = IS_DEFINED.matcher(afterColon);
    if (test.lookingAt()) {
      return Optional.of(new Use(test.end(), value(test.group(1)).isPresent() ? "TRUE" : "FALSE"));
    }
    Matcher name = NAME.matcher(afterColon);
    if (!name.lookingAt()) {
      return Optional.empty();
    }
    Optional<String> found = value(name.group(2));
    found.ifPresent(value -> used.add(name.group(2)));
    return found
        .map(
            value ->
                switch (name.group(1)) {
                  case "'" -> " " + Quoting.literal(value);
                  case "\"" -> Quoting.identifier(value);
                  default -> value;
                })
        .map(value -> new Use(name.end(), value));
  }

  /** The text with the values of psql's variables in it, as psql would put them into SQL. */
  public String substituted(String text) {
    StringBuilder result = new StringBuilder();
    int done = 0;
    for (Token token :
        Tokens.ofServer(text).stream().filter(each -> each.word().equals(":")).toList()) {
      Optional<Use> use = at(text.substring(token.end()));
      if (use.isPresent()) {
        result.append(text, done, token.start()).append(use.get().value());
        done = token.end() + use.get().length();
      }
    }
    return result.append(text, done, text.length()).toString();
  }

  private Optional<String> value(String name) {
    return Optional.ofNullable(fixed.getOrDefault(name, values.get(name)));
  }
}
