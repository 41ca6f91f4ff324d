package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits and rewrites a text that is given to the driver. */
public final class SqlText {
  private SqlText() {}

  /**
   * Doubles each question mark outside quotes and comments, so that the driver reads it as an
   * operator. This is for the text of a plain statement, which has no placeholders.
   */
  public static String withoutPlaceholders(String sql) {
    Tokens tokens = Tokens.of(sql);
    return tokens.rewrite(at -> tokens.is(at, "?") ? "??" : tokens.get(at).text());
  }

  /** Splits a text into its statements, each with its share of the binds. */
  public static List<Sql> split(Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    return isSeveral(tokens) ? parts(tokens, sql.binds()) : List.of(sql);
  }

  /** Whether a statement follows a semicolon, even one that ends an empty statement. */
  static boolean isSeveral(Tokens tokens) {
    return nextSemicolon(tokens, 0) < tokens.endOfStatement();
  }

  /** The first from here on that is outside all brackets, or else a position past the end. */
  private static int nextSemicolon(Tokens tokens, int from) {
    int at = from;
    while (at < tokens.size() && !tokens.is(at, ";")) {
      at = tokens.after(at);
    }
    return at;
  }

  private static List<Sql> parts(Tokens tokens, List<@Nullable Object> binds) {
    List<Sql> parts = new ArrayList<>();
    for (int from = 0, to; from < tokens.size(); from = to + 1) {
      to = nextSemicolon(tokens, from);
      if (to > from) {
        int start = from == 0 ? 0 : tokens.get(from - 1).end();
        int first = Math.min(tokens.placeholdersBefore(from), binds.size());
        int last = Math.min(tokens.placeholdersBefore(to), binds.size());
        // The line break ends a last comment, so that a semicolon can follow.
        String text =
            tokens.text().substring(start, tokens.get(to).start())
                + (to < tokens.size() ? "" : "\n");
        parts.add(Sql.of(text, binds.subList(first, last).toArray()));
      }
    }
    return parts;
  }
}
