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
    List<Sql> parts = parts(Tokens.of(sql.text()), sql.binds());
    return parts.size() > 1 ? parts : List.of(sql);
  }

  static List<Sql> parts(Tokens tokens, List<@Nullable Object> binds) {
    List<Sql> parts = new ArrayList<>();
    for (int from = 0, to = 0; from < tokens.size(); from = ++to) {
      while (to < tokens.size() && !tokens.is(to, ";")) {
        to = tokens.after(to);
      }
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
