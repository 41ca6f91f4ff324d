package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A statement without its values, so that runs with other values or longer lists look alike. */
public final class StatementPattern {
  private final Tokens tokens;
  private final List<String> words = new ArrayList<>();
  private final Deque<Integer> openings = new ArrayDeque<>();

  private StatementPattern(Tokens tokens) {
    this.tokens = tokens;
  }

  public static String of(String sql) {
    return of(Tokens.of(sql));
  }

  static String of(Tokens tokens) {
    if (tokens.is(0, "do")) {
      return tokens.text(0, tokens.size()); // Its literal is code.
    }
    StatementPattern pattern = new StatementPattern(tokens);
    for (int at = 0; at < tokens.size(); ) {
      at = pattern.add(at);
    }
    return String.join(" ", pattern.words);
  }

  /**
   * The position after the literal or placeholder here, with its sign, or this one if it is none.
   */
  static int afterValue(Tokens tokens, int from) {
    boolean isSign =
        tokens.is(from, "-")
            && (tokens.isAny(from - 1, "(", "[", ",") || tokens.get(from - 1).is(Kind.OPERATOR));
    int at = isSign ? from + 1 : from;
    return tokens.get(at).isLiteral() || tokens.is(at, "?") ? at + 1 : from;
  }

  /** Adds what starts here, and returns the position after it. */
  private int add(int at) {
    int end = afterValue(tokens, at);
    if (end > at) {
      words.add("?");
      return tokens.is(at - 2, "in", "(") || tokens.is(at - 2, "array", "[") ? afterList(end) : end;
    }
    Token token = tokens.get(at);
    words.add(token.is(Kind.WORD) ? token.word() : token.text());
    if (token.opens()) {
      openings.push(words.size() - 1);
    } else if (token.closes() && !openings.isEmpty()) {
      dropRepeatedRow(openings.pop());
    }
    return at + 1;
  }

  private int afterList(int afterFirst) {
    for (int at = afterFirst; ; at = afterValue(tokens, at + 1)) {
      at += tokens.is(at, "::") && tokens.get(at + 1).is(Kind.WORD) ? 2 : 0;
      if (!tokens.is(at, ",") || afterValue(tokens, at + 1) == at + 1) {
        return at;
      }
    }
  }

  /** Drops the row that has just ended if it is like the first of its VALUES or IN. */
  private void dropRepeatedRow(int row) {
    int comma = row - 1;
    int first = comma - (words.size() - row);
    if (first > 0
        && words.get(comma).equals(",")
        && (words.get(first - 1).equals("values")
            || (first > 1 && words.subList(first - 2, first).equals(List.of("in", "("))))
        && words.subList(first, comma).equals(words.subList(row, words.size()))) {
      words.subList(comma, words.size()).clear();
    }
  }
}
