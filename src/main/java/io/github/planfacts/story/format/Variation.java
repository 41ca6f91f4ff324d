package io.github.planfacts.story.format;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A value for each variable that a story varies. */
public record Variation(Map<String, String> values) {
  private static final int MOST = 1_000;
  private static final Pattern VALUE = Pattern.compile("(?:'(?:[^']|'')*+'|[^\\s'])++");
  private static final Pattern QUOTED = Pattern.compile("'((?:[^']|'')*+)'");

  /** Every combination of the directives' values, and one without any value if there are none. */
  static List<Variation> of(List<Directive> varies) {
    List<Variation> all = List.of(new Variation(Map.of()));
    for (Directive vary : varies) {
      List<String> values = valuesOf(vary);
      if (all.get(0).values().containsKey(vary.argument(0))) {
        throw vary.error("This variable is varied already. Give all its values on one line.");
      }
      if (all.size() * (long) values.size() > MOST) {
        throw vary.error("A story may run 1,000 times at most. Give fewer values.");
      }
      all =
          all.stream()
              .flatMap(before -> values.stream().map(value -> before.with(vary.argument(0), value)))
              .toList();
    }
    return all;
  }

  /** As after {@code \set}, single quotes hold a value with spaces together. */
  private static List<String> valuesOf(Directive vary) {
    String text = vary.argument(1);
    List<String> words = VALUE.matcher(text).results().map(MatchResult::group).toList();
    if (!VALUE.matcher(text).replaceAll("").isBlank()
        || words.stream()
            .anyMatch(
                word ->
                    QUOTED.matcher(word).replaceAll("").contains(",") || word.startsWith("--"))) {
      throw vary.error(
          "Part the values by spaces alone, and put one that has a space or a comma in single quotes.");
    }
    List<String> values =
        words.stream()
            .map(
                word ->
                    QUOTED
                        .matcher(word)
                        .replaceAll(
                            quoted -> Matcher.quoteReplacement(quoted.group(1).replace("''", "'"))))
            .toList();
    if (Set.copyOf(values).size() < values.size()) {
      throw vary.error("A value stands here twice. Keep one.");
    }
    return values;
  }

  private Variation with(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(values);
    more.put(name, value);
    return new Variation(more);
  }

  /** What a sentence about it starts with, such as {@code With n=1000: }. */
  public String opening() {
    return values.isEmpty()
        ? ""
        : values.entrySet().stream()
            .map(Object::toString)
            .collect(Collectors.joining(", ", "With ", ": "));
  }

  /** A name with the values before it, such as {@code n=1000, lookup}. */
  public String label(String name) {
    return Stream.concat(values.entrySet().stream().map(Object::toString), Stream.of(name))
        .collect(Collectors.joining(", "));
  }
}
