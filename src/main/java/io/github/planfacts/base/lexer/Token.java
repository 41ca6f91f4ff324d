package io.github.planfacts.base.lexer;

import java.util.regex.Pattern;

/**
 * A word, value or sign of SQL.
 *
 * @param text as it is written
 * @param word a bare word in lower case, or a sign. It is empty for a literal and a quoted name, so
 *     that neither is ever taken for a key word.
 * @param start its place in the whole text
 */
public record Token(Kind kind, String text, String word, int start) {
  private static final Pattern ESCAPED_SIGN = Pattern.compile("\\\\([\\\\'])|'(')");

  /** What a token is, by the way it is written. */
  public enum Kind {
    /** White space, or a comment. */
    SPACE,
    /** A key word or a bare name. */
    WORD,
    QUOTED_NAME,
    /** In single quotes, with any prefix such as E, or in dollar quotes. */
    STRING,
    NUMBER,
    /** The driver's {@code ?}. */
    PLACEHOLDER,
    /** The server's {@code $1}. */
    PARAMETER,
    OPERATOR,
    /** Any other character, or {@code ::}. */
    PUNCTUATION,
    /** What lies outside the text. */
    END
  }

  static Token of(Kind kind, String text, int start) {
    String word =
        switch (kind) {
          case WORD -> folded(text);
          case OPERATOR, PUNCTUATION, PLACEHOLDER -> text;
          default -> "";
        };
    return new Token(kind, text, word, start);
  }

  /** PostgreSQL folds only the letters of ASCII. */
  private static String folded(String word) {
    char[] letters = word.toCharArray();
    for (int at = 0; at < letters.length; at++) {
      letters[at] = letters[at] < 128 ? Character.toLowerCase(letters[at]) : letters[at];
    }
    return new String(letters);
  }

  public int end() {
    return start + text.length();
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Whether it is a string, a number, a truth value or NULL. */
  public boolean isLiteral() {
    return switch (word) {
      case "null", "true", "false" -> true;
      default -> kind == Kind.STRING || kind == Kind.NUMBER;
    };
  }

  public boolean opens() {
    return word.equals("(") || word.equals("[");
  }

  public boolean closes() {
    return word.equals(")") || word.equals("]");
  }

  /** What stands before the quote of a string, such as E. */
  public String prefix() {
    return kind != Kind.STRING || text.startsWith("$") ? "" : text.substring(0, text.indexOf('\''));
  }

  /** What is written between the quotes of a string or a quoted name. */
  public String content() {
    int prefix = prefix().length();
    int from = text.startsWith("$") ? text.indexOf('$', 1) + 1 : prefix + 1;
    String quote = text.substring(prefix, from);
    String rest = text.substring(from);
    return rest.endsWith(quote) ? rest.substring(0, rest.length() - quote.length()) : rest;
  }

  /** The name or text that it stands for. An escape such as {@code \n} stays as it is written. */
  public String value() {
    return switch (kind) {
      case WORD -> word;
      case QUOTED_NAME -> content().replace("\"\"", "\"");
      case STRING ->
          prefix().equalsIgnoreCase("e")
              ? ESCAPED_SIGN.matcher(content()).replaceAll("$1$2")
              : text.startsWith("$") ? content() : content().replace("''", "'");
      default -> text;
    };
  }
}
