package io.github.planfacts.sql.statement;

import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.postgresql.core.Parser;

/** Reads SQL as the driver does, telling code from quotes and comments. */
public final class SqlText {
  private SqlText() {}

  public static String uncommented(String sql) {
    return tokens(sql).stream()
        .map(token -> isComment(token) ? " " : token)
        .collect(Collectors.joining());
  }

  /**
   * Doubles each question mark outside quotes and comments, so that the driver reads it as an
   * operator. This is for the text of a plain statement, which has no placeholders.
   */
  public static String withoutPlaceholders(String sql) {
    return tokens(sql).stream()
        .map(token -> token.equals("?") ? "??" : token)
        .collect(Collectors.joining());
  }

  /** Splits a text into its statements, each with its share of the binds. */
  public static List<Sql> split(Sql sql) {
    List<Sql> parts = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    int from = 0;
    int to = 0;
    int depth = 0;
    for (String token : tokens(sql.text() + "\n;")) {
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
      to = Math.min(token.equals("?") ? to + 1 : to, sql.binds().size());
      if (!token.equals(";") || depth > 0) {
        text.append(token);
      } else {
        if (!uncommented(text.toString()).isBlank()) {
          parts.add(Sql.of(text.toString(), sql.binds().subList(from, to).toArray()));
        }
        text.setLength(0);
        from = to;
      }
    }
    return parts.size() > 1 ? parts : List.of(sql);
  }

  public static boolean isLiteral(String token) {
    return token.startsWith("'") || (token.startsWith("$") && token.length() > 1);
  }

  public static boolean isComment(String token) {
    return token.startsWith("--") || token.startsWith("/*");
  }

  /**
   * Splits SQL into tokens. A quoted text, a comment, {@code ??} and a run of plain code are one
   * token each, and so is every other character.
   */
  public static List<String> tokens(String sql) {
    char[] text = sql.toCharArray();
    List<String> tokens = new ArrayList<>();
    for (int start = 0; start < text.length; ) {
      int last =
          switch (text[start]) {
            case '\'' -> Parser.parseSingleQuotes(text, start, true);
            case '"' -> Parser.parseDoubleQuotes(text, start);
            case '$' -> Parser.parseDollarQuotes(text, start);
            case '-' -> Parser.parseLineComment(text, start);
            case '/' -> Parser.parseBlockComment(text, start);
            case '?' -> sql.startsWith("??", start) ? start + 1 : start;
            case '(', ')', ';' -> start;
            default -> lastOfCode(text, start);
          };
      int end = Math.min(last + 1, text.length);
      tokens.add(sql.substring(start, end));
      start = end;
    }
    return tokens;
  }

  private static int lastOfCode(char[] text, int start) {
    int last = start;
    while (last + 1 < text.length && "'\"$-/?();".indexOf(text[last + 1]) < 0) {
      last++;
    }
    return last;
  }
}
