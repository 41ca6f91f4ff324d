package io.github.planfacts.server.script;

import io.github.planfacts.base.lexer.Token.Kind;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a script into SQL statements and backslash commands, exactly where psql would. The
 * driver's own splitter neither knows those commands nor streams the rows of a COPY.
 */
final class Splitter {
  sealed interface Part permits ScriptStatement, PsqlCommand {}

  private static final Pattern COMMAND =
      Pattern.compile(
          "([^\\s\\\\]*)((?:'(?:[^'\\\\]|\\\\.)*+'|\"[^\"]*\"|[^\\\\\r\n])*+)(?:\\\\\\\\)?");
  private static final Pattern WHOLE_LINE_COMMAND = Pattern.compile("(?i)(!|copy\\b)(.*)");

  private final Lines lines;
  private final ScriptLexer lexer;
  private final Variables variables;
  private StatementBuffer buffer;
  private int substitutableTail = Integer.MAX_VALUE;
  private long substitutedLine;
  private Consumer<ScriptComment> comments = comment -> {};

  Splitter(Lines lines, BooleanSupplier standardStrings, Variables variables) {
    this.lines = lines;
    this.lexer = new ScriptLexer(lines, standardStrings);
    this.variables = variables;
    this.buffer = new StatementBuffer(lines);
  }

  /** Tells this listener of each comment that starts with two dashes, as it is passed. */
  Splitter telling(Consumer<ScriptComment> listener) {
    comments = listener;
    return this;
  }

  /**
   * Returns the next command, and drops all before it, as in a branch that is not taken. A
   * statement that was begun earlier goes on afterwards.
   */
  Optional<Part> nextCommand() {
    StringBuilder token = new StringBuilder();
    for (Kind kind = lexer.next(token); kind != Kind.END; kind = lexer.next(token)) {
      if (kind == Kind.PUNCTUATION && token.charAt(0) == '\\' && !isEscape()) {
        return Optional.of(command());
      }
      token.setLength(0);
    }
    return Optional.empty();
  }

  /** Whether the backslash that was just read takes the meaning from a semicolon or a colon. */
  private boolean isEscape() {
    return !lexer.rest().isEmpty() && ";:".indexOf(lexer.rest().charAt(0)) >= 0;
  }

  /**
   * Returns the next statement or command, or an empty value at the end. The last statement needs
   * no semicolon. A command may come in the middle of a statement.
   */
  Optional<Part> next() {
    while (true) {
      StringBuilder text = buffer.text();
      int start = text.length();
      Kind kind = lexer.next(text);
      char symbol = kind == Kind.PUNCTUATION && text.length() == start + 1 ? text.charAt(start) : 0;
      if (kind == Kind.END) {
        return pending().map(Part.class::cast);
      } else if (kind == Kind.SPACE) {
        if (text.length() > start && text.charAt(start) == '-') {
          comments.accept(
              new ScriptComment(
                  text.substring(start), lines.place(), lexer.beganLine(), start > 0));
        }
        text.setLength(start == 0 ? 0 : text.length());
      } else if (symbol == ';' && buffer.canEnd()) {
        text.setLength(start);
        if (start > 0) {
          return pending().map(Part.class::cast);
        }
      } else if (symbol == '\\') {
        text.setLength(start);
        if (!isEscape()) {
          return Optional.of(command());
        }
        substituteOnlyInLast(lexer.rest().length() - 2);
      } else if (symbol == ':' && substituteVariable()) {
        text.setLength(start);
      } else {
        buffer.add(kind, symbol, start);
      }
    }
  }

  /** Ends and returns the statement that has been read so far, if there is one. */
  Optional<ScriptStatement> pending() {
    StatementBuffer ended = buffer;
    buffer = new StatementBuffer(lines);
    return ended.finish();
  }

  private PsqlCommand command() {
    Matcher command = WHOLE_LINE_COMMAND.matcher(lexer.rest());
    if (!command.lookingAt()) {
      command.usePattern(COMMAND).lookingAt();
    }
    PsqlCommand found = new PsqlCommand(command.group(1), command.group(2).strip(), lines.place());
    lexer.replace(command.end(), "");
    return found;
  }

  private boolean substituteVariable() {
    if (lines.place().line() == substitutedLine && lexer.rest().length() > substitutableTail) {
      return false; // The colon came from a value; expanding it might never end.
    }
    Optional<Variables.Use> use = variables.at(lexer.rest());
    use.ifPresent(
        found -> {
          substituteOnlyInLast(lexer.rest().length() - found.length() - 1);
          lexer.replace(found.length(), found.value());
        });
    return use.isPresent();
  }

  /**
   * Limits substitution on this line to colons that have at most this many characters after them.
   */
  private void substituteOnlyInLast(int characters) {
    substitutableTail = characters;
    substitutedLine = lines.place().line();
  }
}
