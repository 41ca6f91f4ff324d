package io.github.planfacts.suite.judging;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.sql.statement.JsonKeys;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A statement without its values, as a report shows it. */
final class StatementText {
  /**
   * The digits in a number or a parameter. The accepted findings store what this leaves of them.
   */
  private static final Pattern DIGITS =
      Pattern.compile("(?i)(?<!\\w)\\d++(?:\\.\\d*+)?(?:e\\+?\\d++)?");

  private static final Pattern LIST = Pattern.compile("\\?(?:\\s*+,\\s*+\\?){3,}+");

  /** How the accepted findings space a text that has no comments or values left. */
  private static final Pattern WORD =
      Pattern.compile(
          "\"(?:[^\"]|\"\")*+\"|'[^']*+'|\\d++(?:\\.\\d*+)?(?:[eE][+-]?\\d++)?|[\\p{L}_][\\p{L}\\w$]*+|[-+*/<>=~!@#%^&|:]++|\\S");

  static final Pattern NAME = Pattern.compile("[\\p{L}_\"].*");
  private static final Set<String> KEYWORDS =
      Set.of(
          """
          all and any array as asc at between by case collate conflict cross delete desc distinct do
          else end escape except exists fetch filter first for from full group having ilike in inner
          insert intersect interval into is join last lateral left like limit locked matched merge
          natural next not nothing nowait null nulls of offset on only or order outer over partition
          recursive returning right row rows select set share similar skip then union update using
          values when where window with true false
          """
              .split("\\s+"));

  private StatementText() {}

  /** On one line, with a question mark for each literal but a JSON key after an arrow. */
  static String shown(String sql) {
    Tokens tokens = Tokens.of(sql);
    Optional<String> block = InnerQuery.block(tokens);
    if (block.isPresent()) {
      return "DO " + shown(block.get());
    }
    String text =
        tokens.rewriteUncommented(
            at -> {
              Token token = tokens.get(at);
              return switch (token.kind()) {
                case STRING ->
                    JsonKeys.followsAnArrow(tokens, at) ? token.text() : token.prefix() + "?";
                case WORD, NUMBER, PARAMETER -> DIGITS.matcher(token.text()).replaceAll("?");
                default -> token.text();
              };
            });
    return Text.brief(LIST.matcher(text).replaceAll("?, ?, ?"), Integer.MAX_VALUE);
  }

  /** Joins words into a line, with one value for each list. */
  static String joined(List<String> words) {
    return String.join(" ", words)
        .replaceAll("(?<=[(\\[]) | (?=[,)\\]])| ;$", "")
        .replaceAll("\\b(?:[ebxn] \\?|true|false)(?!\\w)|(?<=[(,=<>] ?)- \\?", "?")
        .replaceAll("(?<=[=<>])-(?= \\?)", "")
        .replaceAll("(\\?(?: :: \\w+)?)(?:, \\1)++", "$1")
        .replaceAll("(\\(\\?\\))(?:, \\1)++", "$1");
  }

  /** The first table after a FROM, as it is written. */
  static Optional<String> firstTable(String shown) {
    List<String> words = words(shown);
    int depth = 0;
    int best = -1;
    int bestDepth = Integer.MAX_VALUE;
    for (int at = 0; at + 1 < words.size(); at++) {
      depth += nesting(words.get(at));
      if (words.get(at).equals("from") && isName(words.get(at + 1)) && depth < bestDepth) {
        best = at + 1;
        bestDepth = depth;
      }
    }
    return best < 0
        ? Optional.empty()
        : Optional.of(
            words.get(best)
                + (word(words, best + 1).equals(".") ? "." + word(words, best + 2) : ""));
  }

  static List<String> words(String shown) {
    return WORD.matcher(shown)
        .results()
        .map(MatchResult::group)
        .map(
            word ->
                word.startsWith("\"") || word.startsWith("'")
                    ? word.replaceFirst("^\"([a-z_][a-z0-9_]*)\"$", "$1")
                    : word.toLowerCase(Locale.ROOT))
        .toList();
  }

  static int nesting(String word) {
    return word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
  }

  static boolean isName(String word) {
    return NAME.matcher(word).matches() && !KEYWORDS.contains(word);
  }

  static String word(List<String> words, int at) {
    return at >= 0 && at < words.size() ? words.get(at) : "";
  }
}
