package io.github.planfacts.story.format;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.script.ScriptComment;
import io.github.planfacts.server.script.SourceLine;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A comment that starts with {@code --@}.
 *
 * @param arguments the parts that follow its key word. The names of measures are in lower case.
 */
public record Directive(Keyword keyword, List<String> arguments, String text, SourceLine place) {
  static final String MARK = "--@";

  /** Mail archives and web pages put it in place of spaces. */
  private static final char NO_BREAK_SPACE = '\u00A0';

  private static final Pattern PARTS = Pattern.compile("(?s)-{2,}(\\s*)@\\s*(\\S*)\\s*(.*)");
  private static final Map<String, Keyword> KEYWORDS =
      Stream.of(Keyword.values())
          .collect(Collectors.toUnmodifiableMap(Keyword::word, keyword -> keyword));

  /** This is empty for an ordinary comment. */
  public static Optional<Directive> of(ScriptComment comment) {
    Matcher parts = PARTS.matcher(comment.text().replace(NO_BREAK_SPACE, ' ').strip());
    SourceLine place = comment.place();
    if (!parts.matches()) {
      return Optional.empty();
    }
    Keyword keyword = KEYWORDS.get(parts.group(2));
    if (!comment.text().startsWith(MARK)) {
      if (keyword != null && !parts.group(1).isEmpty()) {
        throw error(
            place,
            "This is a plain comment, since it has a gap before the @. Start a directive with --@, or switch one off with ---@.");
      }
      return Optional.empty();
    }
    if (keyword == null) {
      throw error(
          place,
          "'%s' is no directive.%s"
              .formatted(
                  Text.brief(parts.group(2), 40),
                  Text.suggestion(parts.group(2), KEYWORDS.keySet())));
    }
    if (!comment.hasOwnLine()) {
      throw error(place, "A directive needs a line of its own. Put it above the statement.");
    }
    if (comment.isInStatement()) {
      throw error(
          place,
          "This directive is inside a statement. Put it above the statement, or add the semicolon that the one before it lacks.");
    }
    if (parts.group(3).contains(" " + MARK)) {
      throw error(
          place, "A line can have only one directive. Put the second on a line of its own.");
    }
    return Optional.of(
        new Directive(
            keyword,
            arguments(keyword, parts.group(3), place),
            keyword.word() + " " + StringUtils.normalizeSpace(parts.group(3)),
            place));
  }

  private static List<String> arguments(Keyword keyword, String rest, SourceLine place) {
    Matcher parts = keyword.arguments().matcher(rest);
    if (!parts.matches()) {
      throw error(
          place,
          "Write this directive like '%s'.%s"
              .formatted(
                  keyword.example(),
                  keyword.names() == 0
                          || (keyword.names() == 2 && rest.matches("\\w+\\s+\\w+(\\s.*)?"))
                      ? ""
                      : " A name has only letters, digits and underscores."));
    }
    return IntStream.rangeClosed(1, parts.groupCount())
        .filter(group -> parts.group(group) != null)
        .mapToObj(
            group ->
                group <= keyword.names()
                    ? parts.group(group).toLowerCase(Locale.ROOT)
                    : parts.group(group).strip())
        .toList();
  }

  public boolean is(Keyword other) {
    return keyword == other;
  }

  public String argument(int index) {
    return arguments.get(index);
  }

  /** The measures that it compares. */
  public List<String> compared() {
    return keyword.names() == 2 ? arguments.subList(0, 2) : List.of();
  }

  /** Whether it takes times. */
  public boolean isTimed() {
    return is(Keyword.FASTER)
        || is(Keyword.NO_SLOWER)
        || (is(Keyword.CROSSOVER) && argument(2).equals("time"));
  }

  /** Whether it is judged once, over all the values of a {@code vary}. */
  public boolean isOverValues() {
    return is(Keyword.CROSSOVER) || is(Keyword.GROWTH);
  }

  public SetupException error(String causeAndRemedy) {
    return error(place, causeAndRemedy);
  }

  static SetupException error(Object place, String causeAndRemedy) {
    return new SetupException(place + ": " + Passwords.masked(causeAndRemedy));
  }

  /** Gives the library's errors, which know nothing of the story's file, this line. */
  public <T> T placing(Jdbc.Call<T> work) throws SQLException {
    try {
      return work.call();
    } catch (SetupException e) {
      throw placed(e);
    }
  }

  /** The error with this line, unless it has one. */
  public SetupException placed(SetupException error) {
    String message = String.valueOf(error.getMessage());
    return message.contains(place().file() + ", line ") ? error : error(message);
  }
}
