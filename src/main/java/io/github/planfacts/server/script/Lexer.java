package io.github.planfacts.server.script;

import java.nio.CharBuffer;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Splits SQL into tokens as psql does. It never reads a line ahead, so the rows after a COPY are
 * left for the caller to read.
 */
final class Lexer {
  enum Kind {
    /** White space, or a comment. */
    SPACE,
    /** A keyword, a bare name or a number. */
    WORD,
    /** A string, a quoted name or a dollar-quoted body. */
    QUOTED,
    /** Any other character, or {@code ::}. */
    SYMBOL,
    END
  }

  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final Lines lines;
  private final BooleanSupplier standardStrings;
  private String line = "";
  private int at;

  Lexer(Lines lines, BooleanSupplier standardStrings) {
    this.lines = lines;
    this.standardStrings = standardStrings;
  }

  /** Appends the next token to the statement. */
  Kind next(StringBuilder statement) {
    while (at >= line.length()) {
      if (!nextLine()) {
        return Kind.END;
      }
    }
    char first = line.charAt(at);
    char second = charAt(at + 1);
    // Concatenated files can have a byte order mark at the start of each part.
    if (isSpace(first) || (first == BYTE_ORDER_MARK && statement.isEmpty())) {
      return take(statement, at + 1, Kind.SPACE);
    } else if (first == '-' && second == '-') {
      return take(statement, endOfLine(), Kind.SPACE);
    } else if (first == '/' && second == '*') {
      return comment(statement);
    } else if (first == '"' || first == '\'') {
      return quoted(statement, 0, first == '\'' && !standardStrings.getAsBoolean());
    } else if (second == '\'' && "eEbBxX".indexOf(first) >= 0) {
      return quoted(statement, 1, first == 'e' || first == 'E');
    } else if ((first == 'u' || first == 'U') && line.startsWith("&'", at + 1)) {
      return quoted(statement, 2, false);
    } else if (first == '$' && !isDigit(second) && charAt(endOfName(at + 1)) == '$') {
      return dollarQuoted(statement, line.substring(at, endOfName(at + 1) + 1));
    } else if (isDigit(first)) {
      return take(statement, endOfName(at), Kind.WORD);
    } else if (isLetter(first)) {
      return take(statement, endOfWord(), Kind.WORD);
    }
    return take(statement, at + (first == ':' && second == ':' ? 2 : 1), Kind.SYMBOL);
  }

  /** Returns the rest of the current line without consuming it. */
  CharSequence rest() {
    return CharBuffer.wrap(line, at, line.length());
  }

  /** Replaces the next {@code count} unread characters with {@code text}. */
  void replace(int count, String text) {
    line = text + line.substring(at + count);
    at = 0;
  }

  private Kind take(StringBuilder statement, int end, Kind kind) {
    if (statement.length() + end - at > ScriptFile.LONGEST) {
      long lineBreaks = statement.chars().filter(next -> next == '\n').count();
      throw lines.place().plus(-lineBreaks).error(ScriptFile.TOO_LONG);
    }
    statement.append(line, at, end);
    at = end;
    return kind;
  }

  private Kind quoted(StringBuilder statement, int prefix, boolean escapes) {
    SourceLine start = lines.place();
    char quote = line.charAt(at + prefix);
    for (int i = at + prefix + 1; ; ) {
      if (i >= line.length()) {
        continueOnNextLine(statement, start, "the quote " + quote);
        i = 0;
      } else if (line.charAt(i) != quote) {
        i += escapes && line.charAt(i) == '\\' ? 2 : 1;
      } else if (charAt(i + 1) == quote) {
        i += 2;
      } else {
        return take(statement, i + 1, Kind.QUOTED);
      }
    }
  }

  private Kind dollarQuoted(StringBuilder statement, String tag) {
    SourceLine start = lines.place();
    int close = line.indexOf(tag, at + tag.length());
    while (close < 0) {
      continueOnNextLine(statement, start, "the quote " + tag);
      close = line.indexOf(tag);
    }
    return take(statement, close + tag.length(), Kind.QUOTED);
  }

  private Kind comment(StringBuilder statement) {
    SourceLine start = lines.place();
    int i = at + 2;
    for (int depth = 1; depth > 0; ) {
      if (i >= line.length()) {
        continueOnNextLine(statement, start, "the comment /*");
        i = 0;
      } else {
        int change = line.startsWith("/*", i) ? 1 : line.startsWith("*/", i) ? -1 : 0;
        depth += change;
        i += change == 0 ? 1 : 2;
      }
    }
    return take(statement, i, Kind.SPACE);
  }

  private void continueOnNextLine(StringBuilder statement, SourceLine start, String opening) {
    take(statement, line.length(), Kind.QUOTED);
    if (!nextLine()) {
      throw start.error(
          opening + " is never closed. Close it, or see whether the file was cut short.");
    }
  }

  private boolean nextLine() {
    Optional<String> next = lines.next();
    line = next.orElse("");
    at = 0;
    return next.isPresent();
  }

  private int endOfLine() {
    int end = at;
    while (end < line.length() && line.charAt(end) != '\n' && line.charAt(end) != '\r') {
      end++;
    }
    return end;
  }

  private int endOfName(int from) {
    int end = from;
    while (isLetter(charAt(end)) || isDigit(charAt(end))) {
      end++;
    }
    return end;
  }

  private int endOfWord() {
    int end = endOfName(at);
    while (charAt(end) == '$') {
      end = endOfName(end + 1);
    }
    return end;
  }

  private char charAt(int index) {
    return index < line.length() ? line.charAt(index) : 0;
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
