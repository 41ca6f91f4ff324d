package io.github.planfacts.report.run;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * An answer as its story writes it, with a name in braces for each figure.
 *
 * @param addsUnits whether a figure gets its unit where the text does not go on with it
 */
public record AnswerTemplate(String text, boolean addsUnits) {
  /** SQL may have braces of its own, as in a path into JSON. */
  private static final Pattern NAME = Pattern.compile("\\{((?:[^{}]++|\\{[^{}]*+})++)}");

  /**
   * What a name stands for.
   *
   * @param measured a plain number or a short text
   * @param plans the names of the plans that it was measured on
   */
  public record Value(String measured, String unit, List<String> plans) {}

  /**
   * The answer, which is empty if any figure is.
   *
   * @param values is asked for every name, and throws for one that is a mistake
   */
  public Optional<StoryAnswer> filled(Function<String, Optional<Value>> values) {
    String[] words = NAME.split(text, -1);
    if (StringUtils.containsAny(String.join("", words), '{', '}')) {
      throw new SetupException(
          "The answer has a brace that belongs to no name. Write each name as {name}.");
    }
    List<Optional<Value>> found =
        NAME.matcher(text).results().map(name -> values.apply(name.group(1).strip())).toList();
    if (found.stream().anyMatch(Optional::isEmpty)) {
      return Optional.empty();
    }
    StringBuilder sentence = new StringBuilder(words[0]);
    List<String> plans = new ArrayList<>();
    for (int at = 0; at < found.size(); at++) {
      Value value = found.get(at).orElseThrow();
      sentence.append(before(words[at + 1], value));
      plans.addAll(value.plans());
    }
    return Optional.of(new StoryAnswer(sentence.toString(), plans.stream().distinct().toList()));
  }

  /** The figure and the words after it. Those may start with its unit, as "heap fetches" does. */
  private String before(String words, Value value) {
    String figure = value.measured();
    if (figure.matches("-?\\d+\\.\\d+")) {
      figure = Text.plain(Double.parseDouble(figure));
    }
    Matcher ownUnit =
        Pattern.compile("( \\w+)? " + Pattern.quote(value.unit()) + "\\b").matcher(words);
    if (value.unit().isEmpty() || !ownUnit.lookingAt()) {
      return Text.withUnit(figure, addsUnits ? value.unit() : "") + words;
    }
    return Text.regrouped(figure)
        + words.substring(0, ownUnit.end() - value.unit().length())
        + Text.unitOf(figure, value.unit())
        + words.substring(ownUnit.end());
  }
}
