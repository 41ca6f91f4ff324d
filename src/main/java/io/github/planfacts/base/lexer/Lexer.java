package io.github.planfacts.base.lexer;

import io.github.planfacts.base.lexer.Token.Kind;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * PostgreSQL's lexical rules: what token starts at a place, and where it ends. It never fails. A
 * quote or comment that is not closed takes the rest of the text.
 */
public final class Lexer {
  private static final String OPERATOR_SIGNS = "+-*/<>=~!@#%^&|`?";
  private static final String SIGNS_OF_STANDARD_SQL = "+-*/<>=";

  private final CharSequence text;
  private final boolean hasPlaceholders;
  private final BooleanSupplier standardStrings;
  private final Predicate<String> readsOn;

  Lexer(String text, boolean hasPlaceholders, Predicate<String> readsOn) {
    this.text = text;
    this.hasPlaceholders = hasPlaceholders;
    this.standardStrings = () -> true;
    this.readsOn = readsOn;
  }

  /**
   * For a text that arrives line by line.
   *
   * @param standardStrings the session's {@code standard_conforming_strings}
   * @param readsOn is told what is still open at the text's end, and appends a line if it can
   */
  public Lexer(StringBuilder text, BooleanSupplier standardStrings, Predicate<String> readsOn) {
    this.text = text;
    this.hasPlaceholders = false;
    this.standardStrings = standardStrings;
    this.readsOn = readsOn;
  }

  public Kind kindAt(int at) {
    char first = charAt(at);
    char second = charAt(at + 1);
    if (isSpace(first) || startsComment(at)) {
      return Kind.SPACE;
    } else if (first == '"') {
      return Kind.QUOTED_NAME;
    } else if (quoteOfString(at) >= 0) {
      return Kind.STRING;
    } else if (isLetter(first)) {
      return Kind.WORD;
    } else if (isDigit(first) || (first == '.' && isDigit(second))) {
      return Kind.NUMBER;
    } else if (first == '$' && isDigit(second)) {
      return Kind.PARAMETER;
    } else if (first == '$' && charAt(endOfName(at + 1)) == '$') {
      return Kind.STRING;
    } else if (isPlaceholder(at)) {
      return Kind.PLACEHOLDER;
    }
    return OPERATOR_SIGNS.indexOf(first) >= 0 ? Kind.OPERATOR : Kind.PUNCTUATION;
  }

  /** The place after the token of this kind that starts here. */
  public int end(Kind kind, int at) {
    char first = charAt(at);
    return switch (kind) {
      case SPACE -> first == '-' ? endOfLine(at) : first == '/' ? endOfComment(at) : at + 1;
      case WORD -> endOfWord(at);
      case QUOTED_NAME -> endOfQuote(at, false);
      case STRING ->
          first == '$' ? endOfDollarQuote(at) : endOfQuote(quoteOfString(at), hasEscapes(first));
      case NUMBER -> endOfNumber(at);
      case PARAMETER -> endOfName(at + 1);
      case OPERATOR -> endOfOperator(at);
      case PUNCTUATION, PLACEHOLDER, END -> at + (startsWith("::", at) ? 2 : 1);
    };
  }

  /** The place of the single quote, after any prefix, or -1 if no such string starts here. */
  private int quoteOfString(int at) {
    int quote =
        switch (charAt(at)) {
          case 'e', 'E', 'b', 'B', 'x', 'X', 'n', 'N' -> at + 1;
          case 'u', 'U' -> charAt(at + 1) == '&' ? at + 2 : at;
          default -> at;
        };
    return charAt(quote) == '\'' ? quote : -1;
  }

  private boolean hasEscapes(char first) {
    return "eE".indexOf(first) >= 0
        || ("'nN".indexOf(first) >= 0 && !standardStrings.getAsBoolean());
  }

  private int endOfQuote(int opening, boolean hasEscapes) {
    char quote = charAt(opening);
    for (int at = opening + 1; at < text.length() || readsOn.test("the quote " + quote); at++) {
      char next = charAt(at);
      if (next == quote && charAt(at + 1) != quote) {
        int continued = quote == '"' ? -1 : continuation(at + 1);
        if (continued < 0) {
          return at + 1;
        }
        at = continued;
      } else if (next == quote || (hasEscapes && next == '\\')) {
        at++;
      }
    }
    return text.length();
  }

  /** A string goes on if its next quote follows on another line. This is that quote, or -1. */
  private int continuation(int start) {
    boolean isOnNewLine = false;
    int at = start;
    for (; isSpace(charAt(at)); at++) {
      isOnNewLine |= charAt(at) == '\n' || charAt(at) == '\r';
    }
    return isOnNewLine && charAt(at) == '\'' ? at : -1;
  }

  private int endOfDollarQuote(int start) {
    String tag = text.subSequence(start, endOfName(start + 1) + 1).toString();
    for (int at = start + tag.length();
        at < text.length() || readsOn.test("the quote " + tag);
        at++) {
      if (charAt(at) == '$' && startsWith(tag, at)) {
        return at + tag.length();
      }
    }
    return text.length();
  }

  private int endOfComment(int start) {
    int at = start + 2;
    for (int depth = 1; depth > 0 && (at < text.length() || readsOn.test("the comment /*")); ) {
      int change = startsWith("/*", at) ? 1 : startsWith("*/", at) ? -1 : 0;
      depth += change;
      at += change == 0 ? 1 : 2;
    }
    return at;
  }

  private int endOfLine(int start) {
    int at = start;
    while (at < text.length() && charAt(at) != '\n' && charAt(at) != '\r') {
      at++;
    }
    return at;
  }

  /** Letters belong to it, as in {@code 0x1F} and {@code 1_000}. */
  private int endOfNumber(int start) {
    int at = endOfName(start);
    at = charAt(at) == '.' ? endOfName(at + 1) : at;
    boolean hasSignedExponent =
        "eE".indexOf(charAt(at - 1)) >= 0
            && "+-".indexOf(charAt(at)) >= 0
            && isDigit(charAt(at + 1))
            && "xX".indexOf(charAt(start + 1)) < 0;
    return hasSignedExponent ? endOfName(at + 1) : at;
  }

  /** In {@code a=-1} the minus is the number's, unless the operator has a sign that SQL lacks. */
  private int endOfOperator(int start) {
    int at = start;
    int endIfStandard = start + 1;
    boolean isStandard = true;
    while (OPERATOR_SIGNS.indexOf(charAt(at)) >= 0 && !startsComment(at) && !isPlaceholder(at)) {
      char sign = charAt(at);
      at += hasPlaceholders && sign == '?' ? 2 : 1;
      isStandard &= SIGNS_OF_STANDARD_SQL.indexOf(sign) >= 0;
      endIfStandard = sign == '+' || sign == '-' ? endIfStandard : at;
    }
    return isStandard ? endIfStandard : at;
  }

  private int endOfName(int start) {
    int at = start;
    while (isLetter(charAt(at)) || isDigit(charAt(at))) {
      at++;
    }
    return at;
  }

  private int endOfWord(int start) {
    int at = endOfName(start);
    while (charAt(at) == '$') {
      at = endOfName(at + 1);
    }
    return at;
  }

  /** The driver sends {@code ??} as one question mark. */
  private boolean isPlaceholder(int at) {
    return hasPlaceholders && charAt(at) == '?' && charAt(at + 1) != '?';
  }

  private boolean startsComment(int at) {
    return startsWith("--", at) || startsWith("/*", at);
  }

  private boolean startsWith(String signs, int at) {
    for (int next = 0; next < signs.length(); next++) {
      if (charAt(at + next) != signs.charAt(next)) {
        return false;
      }
    }
    return true;
  }

  private char charAt(int at) {
    return at < text.length() ? text.charAt(at) : 0;
  }

  private static boolean isSpace(char next) {
    return next == ' ' || (next >= '\t' && next <= '\r');
  }

  private static boolean isDigit(char next) {
    return next >= '0' && next <= '9';
  }

  private static boolean isLetter(char next) {
    return next > 127 || next == '_' || Character.isLetter(next);
  }
}
