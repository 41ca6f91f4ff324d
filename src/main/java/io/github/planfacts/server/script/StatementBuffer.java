package io.github.planfacts.server.script;

import io.github.planfacts.base.lexer.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The statement that is being read. */
final class StatementBuffer {
  private static final int MOST_TOKENS = 2_000;
  private static final Pattern ROUTINE =
      Pattern.compile("CREATE (OR REPLACE )?(FUNCTION|PROCEDURE) ");

  private final Lines lines;
  private final StringBuilder text = new StringBuilder();
  private final List<String> tokens = new ArrayList<>();
  private final StringBuilder outline = new StringBuilder();
  private SourceLine location;
  private int parentheses;
  private int parenthesisStart;
  private int blocks;
  private boolean isInsert;
  private String previous = "";

  StatementBuffer(Lines lines) {
    this.lines = lines;
    this.location = lines.place();
  }

  /** Returns the text so far, which the lexer appends to. */
  StringBuilder text() {
    return text;
  }

  /** Returns whether a semicolon here would end the statement. */
  boolean canEnd() {
    return parentheses == 0 && blocks == 0;
  }

  /** Records the token that runs from {@code start} to the end of the text. */
  void add(Kind kind, char symbol, int start) {
    if (start == 0) {
      location = lines.place();
    }
    if (symbol == '(') {
      parenthesisStart = parentheses++ == 0 ? start : parenthesisStart;
    } else if (symbol == ')' && parentheses > 0) {
      if (--parentheses == 0 && !isInsert) {
        addToken(parenthesisStart, "()");
      }
    } else if (parentheses == 0 && !isInsert) {
      addToken(
          start,
          switch (kind) {
            case QUOTED_NAME -> "\"";
            case STRING -> "'";
            default -> text.substring(start).toUpperCase(Locale.ROOT);
          });
    }
  }

  private void addToken(int start, String outlined) {
    isInsert = start == 0 && outlined.equals("INSERT");
    countBlocks(outlined);
    previous = outlined;
    if (tokens.size() < MOST_TOKENS) {
      outline.append(tokens.isEmpty() ? "" : " ").append(outlined);
      tokens.add(text.substring(start));
    }
  }

  /** Tracks nesting in a routine's BEGIN ATOMIC ... END body, where a CASE also has an END. */
  private void countBlocks(String word) {
    if (word.equals("ATOMIC") && previous.equals("BEGIN")) {
      blocks += ROUTINE.matcher(outline).lookingAt() ? 1 : 0;
    } else if (blocks > 0 && !previous.equals(".") && !previous.equals("AS")) {
      blocks += word.equals("CASE") ? 1 : word.equals("END") ? -1 : 0;
    }
  }

  Optional<ScriptStatement> finish() {
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(new ScriptStatement(text.toString(), tokens, outline.toString(), location));
  }
}
