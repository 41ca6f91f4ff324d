package io.github.planfacts.server.script;

import io.github.planfacts.base.lexer.Lexer;
import io.github.planfacts.base.lexer.Token.Kind;
import java.nio.CharBuffer;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Takes a script's tokens from its lines. It never reads a line ahead, so the rows after a COPY are
 * left for the caller to read.
 */
final class ScriptLexer {
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final Lines lines;
  private final Lexer lexer;

  /** The current line, and those before it that a quote or a comment spans. */
  private final StringBuilder text = new StringBuilder();

  private int at;
  private StringBuilder statement = new StringBuilder();
  private SourceLine tokenStart;
  private boolean isLineBlank;
  private boolean wasLineBlank;

  ScriptLexer(Lines lines, BooleanSupplier standardStrings) {
    this.lines = lines;
    this.lexer = new Lexer(text, standardStrings, this::readOn);
    this.tokenStart = lines.place();
  }

  /** Appends the next token to the statement. */
  Kind next(StringBuilder statement) {
    this.statement = statement;
    while (at >= text.length()) {
      Optional<String> line = lines.next();
      if (line.isEmpty()) {
        return Kind.END;
      }
      replace(0, line.get());
      isLineBlank = true;
    }
    // Concatenated files can have a byte order mark at the start of each part.
    if (text.charAt(at) == BYTE_ORDER_MARK && statement.isEmpty()) {
      at++;
      return Kind.SPACE;
    }
    tokenStart = lines.place();
    Kind kind = lexer.kindAt(at);
    int end = lexer.end(kind, at);
    checkLength(end);
    wasLineBlank = isLineBlank;
    isLineBlank &= Character.isWhitespace(text.charAt(at));
    statement.append(text, at, end);
    at = end;
    return kind;
  }

  /** Whether only white space stood before the last token on its line. */
  boolean beganLine() {
    return wasLineBlank;
  }

  /** Returns the rest of the current line without consuming it. */
  CharSequence rest() {
    return CharBuffer.wrap(text, at, text.length());
  }

  /** Replaces the next {@code count} unread characters. */
  void replace(int count, String replacement) {
    text.replace(0, at + count, replacement);
    at = 0;
  }

  private boolean readOn(String unclosed) {
    checkLength(text.length());
    String error = " is never closed. Close it, or see whether the file was cut short.";
    text.append(lines.next().orElseThrow(() -> tokenStart.error(unclosed + error)));
    return true;
  }

  private void checkLength(int end) {
    if (statement.length() + end - at > ScriptFile.LONGEST) {
      long lineBreaks = statement.chars().filter(next -> next == '\n').count();
      throw tokenStart.plus(-lineBreaks).error(ScriptFile.TOO_LONG);
    }
  }
}
