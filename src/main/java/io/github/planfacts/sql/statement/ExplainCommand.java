package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * An EXPLAIN, taken apart.
 *
 * @param options by their names in lower case; one that is given without a value has {@code on}
 * @param start where the explained statement starts among the tokens
 */
public record ExplainCommand(Map<String, String> options, int start) {
  private static final int FIRST_VERSION_WITH_BUFFERS = 18;

  /** This is empty for any other statement. */
  public static Optional<ExplainCommand> of(Tokens tokens) {
    if (!tokens.is(0, "explain")) {
      return Optional.empty();
    }
    Map<String, String> options = new LinkedHashMap<>();
    boolean hasList =
        tokens.is(1, "(") && !tokens.isAny(2, "(", "select", "with", "values", "table");
    int start = hasList ? tokens.after(1) : tokens.skip(1, "analyze", "analyse", "verbose");
    for (int at = 1; at < start; at++) {
      if (!hasList || tokens.isAny(at - 1, "(", ",")) {
        boolean hasValue = hasList && !tokens.isAny(at + 1, ",", ")");
        options.put(
            tokens.get(at).value().replace("analyse", "analyze"),
            hasValue ? tokens.get(at + 1).value().toLowerCase(Locale.ROOT) : "on");
      }
    }
    return Optional.of(new ExplainCommand(options, start));
  }

  public boolean executes() {
    return isOn("analyze");
  }

  /** The options that are on in this version, be it by default. */
  public Set<String> optionsOn(int major) {
    Set<String> on = new HashSet<>(Set.of("costs"));
    if (executes()) {
      on.addAll(
          major >= FIRST_VERSION_WITH_BUFFERS
              ? List.of("timing", "summary", "buffers")
              : List.of("timing", "summary"));
    }
    on.addAll(options.keySet());
    on.removeIf(name -> options.containsKey(name) && !isOn(name));
    return on;
  }

  /** The command's first words, with these options in place of its own of the same names. */
  public String prefix(Map<String, String> changes) {
    Map<String, String> all = new LinkedHashMap<>(options);
    all.putAll(changes);
    return all.entrySet().stream()
        .map(
            option ->
                written(option.getKey(), Quoting::identifier)
                    + " "
                    + written(option.getValue(), Quoting::literal))
        .collect(Collectors.joining(", ", "EXPLAIN (", ") "));
  }

  private static String written(String word, UnaryOperator<String> quoted) {
    return word.matches("\\w+") ? word : quoted.apply(word);
  }

  private boolean isOn(String name) {
    return !options.getOrDefault(name, "off").matches("off|false|0|none");
  }
}
