package io.github.planfacts.plan.expression;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Parses what EXPLAIN prints. That has every operation in parentheses, so no precedence is needed.
 * SQL parsers do not read it: it has subplans, and any operator that an extension defines.
 *
 * <p>It never fails. What is nested over 200 deep becomes one unknown value.
 */
public final class ExpressionParser {
  private static final int DEEPEST = 200;
  private static final Set<String> TYPE_WORDS =
      Set.of(
          "varying",
          "precision",
          "with",
          "without",
          "time",
          "zone",
          "year",
          "month",
          "day",
          "hour",
          "minute",
          "second",
          "to");
  private static final Pattern NAMED_VALUE =
      Pattern.compile("CURRENT_\\w+|LOCALTIME\\w*|(\\w+_)?USER");

  private final Tokens tokens;
  private final int[] closers;
  private final Optional<String> alias;

  ExpressionParser(String text, Optional<String> alias) {
    this.tokens = Tokens.ofServer(text);
    this.alias = alias;
    this.closers = new int[tokens.size()];
    Arrays.fill(closers, tokens.size());
    Deque<Integer> open = new ArrayDeque<>();
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.get(at).opens() || is(at, "CASE")) {
        open.push(at);
      } else if ((tokens.get(at).closes() || is(at, "END")) && !open.isEmpty()) {
        closers[open.pop()] = at;
      }
    }
  }

  /** An operand, and the position after it. */
  private record Operand(Expression tree, int end) {}

  /** An expression in which every column is the table's own, as in an index's definition. */
  public static Expression parse(String text) {
    ExpressionParser parser = new ExpressionParser(text, Optional.empty());
    return parser.sequence(0, parser.tokens.size(), 0);
  }

  /** A condition's clauses. With an alias, the columns of any other table are parameters. */
  public static List<Clause> clauses(String condition, Optional<String> alias) {
    ExpressionParser parser = new ExpressionParser(condition, alias);
    List<Clause> clauses = new ArrayList<>();
    parser.addClauses(0, parser.tokens.size(), 0, clauses);
    return List.copyOf(clauses);
  }

  /**
   * A condition as one clause, even if it joins several with AND. A name with an alias is a
   * parameter.
   */
  public static Clause whole(String condition) {
    ExpressionParser parser = new ExpressionParser(condition, Clause.BARE_NAMES);
    return new Clause(
        parser.sequence(0, parser.size(), 0), condition, parser.firstOperand(0, parser.size()));
  }

  /** The operands of a clause's outermost operator, each with its SQL. */
  static List<Clause> operands(String clause) {
    ExpressionParser parser = new ExpressionParser(clause, Clause.BARE_NAMES);
    List<Clause> operands = new ArrayList<>();
    int end = parser.size();
    for (int at = 0; at < end; ) {
      Optional<Operand> operand = parser.operand(at, end, 0);
      if (operand.isPresent()) {
        String sql = parser.sql(at, Math.min(operand.get().end(), end));
        operands.add(new Clause(operand.get().tree(), sql, sql));
      }
      at = operand.isPresent() ? Math.max(at + 1, operand.get().end()) : parser.wordEnd(at, end);
    }
    return operands;
  }

  private void addClauses(int from, int to, int depth, List<Clause> clauses) {
    if (from >= to) {
      return;
    }
    if (depth < DEEPEST && is(from, "(") && after(from) == to) {
      addClauses(from + 1, to - 1, depth + 1, clauses);
    } else if (depth < DEEPEST && find("AND", from, to) < to) {
      for (int start = from; start < to; start = find("AND", start, to) + 1) {
        addClauses(start, find("AND", start, to), depth + 1, clauses);
      }
    } else {
      clauses.add(new Clause(sequence(from, to, depth), sql(from, to), firstOperand(from, to)));
    }
  }

  int size() {
    return tokens.size();
  }

  /** The position of a word outside any parentheses, or else the end of the range. */
  int find(String word, int from, int to) {
    int at = from;
    while (at < to && !is(at, word)) {
      at = after(at);
    }
    return Math.min(at, to);
  }

  /** The position after a token, or after all that it opens. */
  int after(int at) {
    return tokens.get(at).opens() ? closers[at] + 1 : at + 1;
  }

  String firstOperand(int from, int to) {
    return sql(from, operand(from, to, 0).map(Operand::end).orElse(to));
  }

  private Expression sequence(int from, int to, int depth) {
    if (depth > DEEPEST) {
      return new Expression.Parameter("...");
    }
    for (int at = from; at < Math.min(from + 2, to - 1); at++) { // The first word may be "hashed".
      if ((at == from || isName(from)) && (is(at, "SubPlan") || is(at, "InitPlan"))) {
        return new Expression.Subplan(tokens.get(at + 1).text());
      }
    }
    Set<String> words = new LinkedHashSet<>();
    List<Expression> operands = new ArrayList<>();
    for (int at = from; at < to; ) {
      Optional<Operand> operand = operand(at, to, depth);
      int end = operand.isPresent() ? operand.get().end() : wordEnd(at, to);
      if (operand.isPresent()) {
        operands.add(operand.get().tree());
      } else {
        words.add(is(at, "OPERATOR") ? tokens.get(Math.max(at, end - 2)).text() : sql(at, end));
      }
      at = end;
    }
    return words.isEmpty() && operands.size() == 1
        ? operands.get(0)
        : new Expression.Operation(String.join(" ", words), List.copyOf(operands));
  }

  private int wordEnd(int at, int to) {
    if (is(at, "OPERATOR") && is(at + 1, "(")) {
      return Math.min(closers[at + 1] + 1, to);
    }
    return is(at, "COLLATE") && at + 1 < to ? nameEnd(at + 1, to) : at + 1;
  }

  /** Empty where an operator or a key word stands. */
  private Optional<Operand> operand(int at, int to, int depth) {
    Token first = tokens.get(at);
    Operand bare;
    if (first.opens()) {
      bare = new Operand(sequence(at + 1, closers[at], depth + 1), closers[at] + 1);
    } else if (is(at, "CASE")) {
      bare =
          new Operand(
              new Expression.Call("CASE", List.of(sequence(at + 1, closers[at], depth + 1))),
              closers[at] + 1);
    } else if (first.isLiteral() && (!is(at, "NULL") || is(at + 1, "::"))) {
      bare = new Operand(new Expression.Constant(first.text()), at + 1);
    } else if (first.is(Kind.PARAMETER)) {
      bare = new Operand(new Expression.Parameter(first.text()), at + 1);
    } else if (isName(at)
        || (isKeyword(at) && !is(at, "OPERATOR") && isAttachedGroup(at + 1, to))) {
      bare = named(at, to, depth);
    } else if (isKeyword(at) && NAMED_VALUE.matcher(first.text()).matches()) {
      bare = new Operand(new Expression.Constant(first.text()), at + 1);
    } else {
      return Optional.empty();
    }
    return Optional.of(withSuffixes(bare, to, depth));
  }

  private Operand named(int at, int to, int depth) {
    int end = nameEnd(at, to);
    if (isAttachedGroup(end, to) && (is(end, "(") || isKeyword(at))) {
      Expression inside = sequence(end + 1, closers[end], depth + 1);
      boolean several = inside instanceof Expression.Operation list && list.operator().equals(",");
      return new Operand(
          new Expression.Call(
              isKeyword(end - 1) ? tokens.get(end - 1).text() : tokens.get(end - 1).value(),
              several ? inside.children() : List.of(inside)),
          closers[end] + 1);
    }
    boolean own = end == at + 1 || alias.isEmpty() || isOwnAlias(at);
    return new Operand(
        own
            ? new Expression.Column(tokens.get(end - 1).value())
            : new Expression.Parameter(sql(at, end)),
        end);
  }

  /** Takes the casts, subscripts and fields that follow an operand. */
  private Operand withSuffixes(Operand bare, int to, int depth) {
    Expression tree = bare.tree();
    int at = bare.end();
    for (int count = 0; at + 1 < to && count < DEEPEST; count++) {
      if (is(at, "::")) {
        int end = typeEnd(at + 1, to);
        tree = new Expression.Cast(tree, sql(at + 1, end));
        at = end;
      } else if (is(at, "[")) {
        tree =
            new Expression.Operation("[]", List.of(tree, sequence(at + 1, closers[at], depth + 1)));
        at = closers[at] + 1;
      } else if (is(at, ".")) {
        tree =
            tree instanceof Expression.Subplan
                ? tree
                : new Expression.Operation("." + tokens.get(at + 1).text(), List.of(tree));
        at += 2;
      } else {
        break;
      }
    }
    return new Operand(tree, Math.min(at, to));
  }

  private int typeEnd(int from, int to) {
    int at = nameEnd(from, to);
    while (at < to && (TYPE_WORDS.contains(tokens.get(at).text()) || isAttachedGroup(at, to))) {
      at = after(at);
    }
    return Math.min(at, to);
  }

  private int nameEnd(int from, int to) {
    int at = from + 1;
    while (at + 1 < to && is(at, ".")) {
      at += 2;
    }
    return at;
  }

  private boolean isAttachedGroup(int at, int to) {
    return at < to && tokens.get(at).opens() && tokens.spaceBefore(at).isEmpty();
  }

  /** A schema may have the alias's name too, but it stands before a function or after a cast. */
  private boolean isOwnAlias(int at) {
    return is(at + 1, ".")
        && alias.filter(tokens.get(at).value()::equals).isPresent()
        && !is(at - 1, "::")
        && !is(at + 3, "(");
  }

  private boolean is(int at, String text) {
    return tokens.get(at).text().equals(text);
  }

  /** PostgreSQL prints key words in upper case, and quotes any name that has a capital. */
  private boolean isKeyword(int at) {
    return tokens.get(at).is(Kind.WORD) && Character.isUpperCase(tokens.get(at).text().charAt(0));
  }

  private boolean isName(int at) {
    return tokens.get(at).isName() && !isKeyword(at) && !tokens.get(at).isLiteral();
  }

  String sql(int from, int to) {
    StringBuilder sql = new StringBuilder();
    for (int at = from; at < to; at++) {
      if (at > from && !tokens.spaceBefore(at).isEmpty()) {
        sql.append(' ');
      }
      at += isOwnAlias(at) && at + 2 < to ? 2 : 0;
      sql.append(tokens.get(at).text());
    }
    return sql.toString();
  }
}
