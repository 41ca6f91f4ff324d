package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A literal key of JSON, as in {@code meta ->> 'sku'}, is more like a column than a value. The
 * accepted findings store such keys, so what counts as one must not change.
 */
public final class JsonKeys {
  private static final Pattern KEY = Pattern.compile("'[\\w{},. -]{1,100}'");

  /** A path with a filter has values, and so is none of these. */
  private static final Pattern KEY_OR_PATH = Pattern.compile("'[\\w{},. $\"*\\[\\]-]{1,100}'");

  private static final Pattern FUNCTION =
      Pattern.compile("json(b?_extract_path(_text)?|b_path_\\w+|_value|_query|b?_exists)");

  /** A key is at most so many of these pieces, and so many characters, away from its function. */
  private static final Pattern PIECE = Pattern.compile("[^-$/?();]+|.");

  private static final int MOST_PIECES = 16;
  private static final int MOST_CHARACTERS = 400;

  private JsonKeys() {}

  /** Whether this token is a key, in any of the ways to write one. */
  public static boolean isAt(Tokens tokens, int at) {
    return followsAnArrow(tokens, at)
        || ((isSubscript(tokens, at) || isInAPath(tokens, at) || isArgument(tokens, at))
            && isLiteral(tokens, at, KEY_OR_PATH));
  }

  /** These are the only keys that format 1 of the accepted findings has. */
  public static boolean followsAnArrow(Tokens tokens, int at) {
    return isArrow(tokens, at - 1) && isLiteral(tokens, at, KEY);
  }

  private static boolean isSubscript(Tokens tokens, int at) {
    Token before = tokens.get(at - 2);
    return tokens.is(at - 1, "[")
        && ((before.isName() && !before.word().equals("array"))
            || before.closes()
            || before.is(Kind.PARAMETER))
        && tokens.spaceBefore(at - 1).isBlank();
  }

  /** As in {@code meta #> ARRAY['a', 'b']}. */
  private static boolean isInAPath(Tokens tokens, int at) {
    int open = tokens.opening(at);
    int arrow = tokens.isAny(open - 1, "cast", "array") ? open - 2 : open - 1;
    return isArrow(tokens, arrow)
        && isNear(tokens, arrow, at)
        && IntStream.rangeClosed(arrow + 1, at).allMatch(next -> tokens.spaceBefore(next).isBlank())
        && IntStream.rangeClosed(open + 1, at)
            .allMatch(
                next ->
                    (next - open) % 2 == 0
                        ? tokens.is(next, ",")
                        : tokens.get(next).text().startsWith("'"));
  }

  private static boolean isArgument(Tokens tokens, int at) {
    int inner = tokens.opening(at);
    int open = tokens.is(inner, "[") ? tokens.opening(inner) : inner;
    return tokens.is(at - 1, ",")
        && tokens.word(open - 1).startsWith("json")
        && FUNCTION.matcher(tokens.word(open - 1)).matches()
        && tokens.spaceBefore(open).isBlank()
        && isNear(tokens, open - 1, at)
        && IntStream.range(open + 1, at)
            .noneMatch(
                next ->
                    tokens.is(next, "(")
                        && tokens.opening(next) != open
                        && tokens.is(tokens.opening(next), "("));
  }

  private static boolean isArrow(Tokens tokens, int at) {
    return tokens.isAny(at, "->", "->>", "#>", "#>>");
  }

  private static boolean isLiteral(Tokens tokens, int at, Pattern literal) {
    return literal.matcher(tokens.get(at).text()).matches() && tokens.spaceBefore(at).isBlank();
  }

  private static boolean isNear(Tokens tokens, int from, int key) {
    if (tokens.get(key).start() - tokens.get(from).start() > MOST_CHARACTERS) {
      return false;
    }
    // A slash stands for what is quoted and for comments, which are one piece each.
    StringBuilder between = new StringBuilder();
    for (int at = from; at < key; at++) {
      Token token = tokens.get(at);
      boolean isQuoted = token.is(Kind.STRING) || token.is(Kind.QUOTED_NAME);
      between.append(isQuoted ? token.prefix() + "/" : token.text());
      between.append(tokens.spaceBefore(at + 1).replaceAll("(?s)\\S.*\\S", "/"));
    }
    return PIECE.matcher(between).results().count() <= MOST_PIECES;
  }

  static String in(Tokens tokens) {
    return tokens
        .positions()
        .filter(at -> tokens.get(at).is(Kind.STRING) && isAt(tokens, at))
        .mapToObj(at -> tokens.get(at).text())
        .collect(Collectors.joining());
  }
}
