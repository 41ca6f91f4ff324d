package io.github.planfacts.internal.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The statement that is being read. */
final class Draft {
  private static final int MOST_TOKENS = 2_000;
  private static final Pattern ROUTINE =
      Pattern.compile("CREATE (OR REPLACE )?(FUNCTION|PROCEDURE) ");

  private final Lines lines;
  private final StringBuilder text = new StringBuilder();
  private final List<String> tokens = new ArrayList<>();
  private final StringBuilder outline = new StringBuilder();
  private Place place;
  private int parentheses;
  private int opened;
  private int blocks;
  private boolean onlyData;
  private String previous = "";

  Draft(Lines lines) {
    this.lines = lines;
    this.place = lines.place();
  }

  /** For the lexer to append to. */
  StringBuilder text() {
    return text;
  }

  /** Whether a semicolon here would be the statement's own. */
  boolean canEnd() {
    return parentheses == 0 && blocks == 0;
  }

  /** Takes note of the token that the text has from {@code start} on. */
  void add(Lexer.Kind kind, char symbol, int start) {
    if (start == 0) {
      place = lines.place();
    }
    if (symbol == '(') {
      opened = parentheses++ == 0 ? start : opened;
    } else if (symbol == ')' && parentheses > 0) {
      if (--parentheses == 0 && !onlyData) {
        note(opened, "()");
      }
    } else if (parentheses == 0 && !onlyData) {
      String quote = text.charAt(start) == '"' ? "\"" : "'";
      note(
          start,
          kind == Lexer.Kind.QUOTED ? quote : text.substring(start).toUpperCase(Locale.ROOT));
    }
  }

  private void note(int start, String outlined) {
    onlyData = start == 0 && outlined.equals("INSERT");
    countBlocks(outlined);
    previous = outlined;
    if (tokens.size() < MOST_TOKENS) {
      outline.append(tokens.isEmpty() ? "" : " ").append(outlined);
      tokens.add(text.substring(start));
    }
  }

  /** A routine's body goes from BEGIN ATOMIC to its END, and a CASE in it has an END too. */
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
        : Optional.of(new ScriptStatement(text.toString(), tokens, outline.toString(), place));
  }
}
