package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the query in a statement that cannot be planned a second time, such as CREATE TABLE AS, or
 * that EXPLAIN does not take, such as COPY.
 */
public final class InnerQuery {
  private InnerQuery() {}

  /** The query, with all of the statement's placeholders. It is the statement if none is inside. */
  public static Tokens of(Tokens tokens) {
    int end = tokens.endOfStatement();
    if (isWithoutData(tokens)) {
      return tokens;
    }
    return switch (tokens.word(0)) {
      case "copy" -> tokens.is(1, "(") ? part(tokens, 2, tokens.after(1) - 1) : ofCopyIn(tokens);
      case "create" ->
          part(tokens, ofCreate(tokens), tokens.is(end - 2, "with", "data") ? end - 2 : end);
      case "declare" -> part(tokens, tokens.find(0, Set.of("for")) + 1, end);
      case "explain" -> part(tokens, ofExplainAnalyze(tokens), end);
      default -> startsAQuery(tokens, 0) ? withoutInto(tokens) : tokens;
    };
  }

  /** The materialized view that a REFRESH fills. Only the catalog has its query. */
  public static Optional<String> refreshedView(Tokens tokens) {
    int name = tokens.skip(3, "concurrently");
    return tokens.is(0, "refresh", "materialized", "view") && !isWithoutData(tokens)
        ? Optional.of(tokens.text(name, tokens.afterName(name)))
        : Optional.empty();
  }

  /** The code of a DO, if it is written in dollar quotes. */
  public static Optional<String> block(Tokens tokens) {
    return tokens.is(0, "do")
        ? tokens.stream()
            .filter(token -> token.is(Kind.STRING) && token.text().startsWith("$"))
            .findFirst()
            .map(Token::content)
        : Optional.empty();
  }

  /** Where the query of a CREATE TABLE AS or a materialized view starts, or else the end. */
  static int ofCreate(Tokens tokens) {
    if (tokens.isAny(
        tokens.skip(1, "global", "local", "temp", "temporary", "unlogged"),
        "table",
        "materialized")) {
      for (int at = 0; at < tokens.size(); at = tokens.after(at)) {
        if (tokens.is(at, "as") && startsAQuery(tokens, at + 1)) {
          return at + 1;
        }
      }
    }
    return tokens.size();
  }

  /** Where the statement that an EXPLAIN executes starts, or else the end. */
  static int ofExplainAnalyze(Tokens tokens) {
    return ExplainCommand.of(tokens)
        .filter(ExplainCommand::executes)
        .map(ExplainCommand::start)
        .orElse(tokens.size());
  }

  /** It searches nothing itself, and sets off what an INSERT does. */
  private static Tokens ofCopyIn(Tokens tokens) {
    int name = tokens.skip(1, "binary");
    int end = tokens.afterName(name);
    return tokens.is(tokens.is(end, "(") ? tokens.after(end) : end, "from")
        ? Tokens.of("INSERT INTO " + tokens.text(name, end) + " DEFAULT VALUES")
        : tokens;
  }

  private static Tokens withoutInto(Tokens tokens) {
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.is(at, "into") && !tokens.isAny(at - 1, "insert", "merge", "as", ".")) {
        int name = tokens.skip(at + 1, "global", "local", "temp", "temporary", "unlogged", "table");
        // A table may itself be called temp.
        int end =
            tokens.isAny(name, "from", ".") ? tokens.afterName(name - 1) : tokens.afterName(name);
        return Tokens.of(tokens.text(0, at) + " " + tokens.text(end, tokens.size()));
      }
    }
    return tokens;
  }

  private static Tokens part(Tokens tokens, int from, int to) {
    return from < to ? of(Tokens.of(tokens.spaceBefore(from) + tokens.text(from, to))) : tokens;
  }

  private static boolean startsAQuery(Tokens tokens, int at) {
    return tokens.isAny(tokens.skip(at, "("), "select", "with", "values", "table", "execute");
  }

  private static boolean isWithoutData(Tokens tokens) {
    return tokens.is(tokens.endOfStatement() - 3, "with", "no", "data");
  }
}
