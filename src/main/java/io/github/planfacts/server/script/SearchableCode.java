package io.github.planfacts.server.script;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Turns a statement, including its procedural body, into text that patterns can search. Each step
 * (an inner statement or condition) is in upper case and has no comments. Strings that are only
 * data or messages are emptied.
 */
final class SearchableCode {
  private final List<String> steps = new ArrayList<>();
  private final boolean everyString;

  private SearchableCode(boolean everyString) {
    this.everyString = everyString;
  }

  /** Returns the steps, keeping only the strings that are executed or assigned. */
  static List<String> steps(ScriptStatement statement) {
    return new SearchableCode(false).of(statement);
  }

  /** Returns the steps, keeping all strings except those in RAISE. */
  static List<String> stepsWithStrings(ScriptStatement statement) {
    return new SearchableCode(true).of(statement);
  }

  private List<String> of(ScriptStatement statement) {
    read(statement.text(), statement.outline().matches("(DO|CREATE) .*"));
    return steps;
  }

  private void read(String text, boolean hasBody) {
    Tokens tokens = Tokens.ofServer(text);
    StringBuilder step = new StringBuilder();
    boolean keepsStrings = everyString;
    for (int at = 0; at < tokens.size(); at++) {
      Token token = tokens.get(at);
      step.append(tokens.spaceBefore(at).isEmpty() ? "" : " ");
      if (token.is(Kind.STRING) && hasBody && (tokens.is(at - 1, "as") || tokens.is(0, "do"))) {
        read(token.value(), false);
      } else if (token.is(Kind.STRING)) {
        step.append(" '").append(keepsStrings ? token.value() : "").append("' ");
      } else if (tokens.isAny(at, ";", "begin", "then", "else", "loop")) {
        steps.add(step.toString().strip().toUpperCase(Locale.ROOT));
        step.setLength(0);
        keepsStrings = everyString;
      } else {
        step.append(token.value());
        boolean runs =
            tokens.is(at, "execute")
                || token.word().startsWith("dblink")
                || tokens.is(at - 1, ":", "=");
        keepsStrings = !tokens.is(at, "raise") && (keepsStrings || runs);
      }
    }
    // A quote that is never closed shows another language, whose text is searched as it is.
    steps.add((tokens.endsOpen() ? text : step.toString().strip()).toUpperCase(Locale.ROOT));
  }
}
