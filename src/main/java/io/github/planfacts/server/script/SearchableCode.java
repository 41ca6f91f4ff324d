package io.github.planfacts.server.script;

import io.github.planfacts.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Turns a statement, including its procedural body, into text that patterns can search. Each step
 * (an inner statement or condition) is in upper case and has no comments. Strings that are only
 * data or messages are emptied.
 */
final class SearchableCode {
  private static final Set<String> ENDS_A_STEP = Set.of(";", "BEGIN", "THEN", "ELSE", "LOOP");
  private static final Pattern RUNS_ITS_STRINGS = Pattern.compile("EXECUTE|DBLINK\\w*");

  private final List<String> steps = new ArrayList<>();
  private final SourceLine location;
  private final boolean everyString;

  private SearchableCode(SourceLine location, boolean everyString) {
    this.location = location;
    this.everyString = everyString;
  }

  /** Returns the steps, keeping only the strings that are executed or assigned. */
  static List<String> steps(ScriptStatement statement) {
    return new SearchableCode(statement.place(), false).of(statement);
  }

  /** Returns the steps, keeping all strings except those in RAISE. */
  static List<String> stepsWithStrings(ScriptStatement statement) {
    return new SearchableCode(statement.place(), true).of(statement);
  }

  private List<String> of(ScriptStatement statement) {
    read(statement.text(), statement.outline().matches("(DO|CREATE) .*"));
    return steps;
  }

  private void read(String text, boolean hasBody) {
    Lexer lexer = new Lexer(Lines.of(text, location), () -> true);
    StringBuilder step = new StringBuilder();
    StringBuilder read = new StringBuilder();
    boolean keepsStrings = everyString;
    String previous = "";
    try {
      for (Lexer.Kind kind = lexer.next(read); kind != Lexer.Kind.END; kind = lexer.next(read)) {
        String token = read.toString().toUpperCase(Locale.ROOT);
        boolean isString = kind == Lexer.Kind.QUOTED && !token.startsWith("\"");
        if (isString && hasBody && (previous.equals("AS") || step.indexOf("DO ") == 0)) {
          read(content(read.toString()), false);
        } else if (isString) {
          step.append(" '").append(keepsStrings ? content(token) : "").append("' ");
        } else if (ENDS_A_STEP.contains(token)) {
          steps.add(step.toString().strip());
          step.setLength(0);
          keepsStrings = everyString;
        } else {
          step.append(kind == Lexer.Kind.SPACE ? " " : token.replace("\"", ""));
          boolean runs =
              RUNS_ITS_STRINGS.matcher(token).matches() || (previous + token).equals(":=");
          keepsStrings = !token.equals("RAISE") && (keepsStrings || runs);
        }
        previous = kind == Lexer.Kind.SPACE ? previous : token;
        read.setLength(0);
      }
      steps.add(step.toString().strip());
    } catch (SetupException anotherLanguage) {
      steps.add(text.toUpperCase(Locale.ROOT));
    }
  }

  private static String content(String quoted) {
    if (quoted.startsWith("$")) {
      int tag = quoted.indexOf('$', 1) + 1;
      return quoted.substring(tag, quoted.length() - tag);
    }
    return quoted.substring(quoted.indexOf('\'') + 1, quoted.length() - 1).replace("''", "'");
  }
}
