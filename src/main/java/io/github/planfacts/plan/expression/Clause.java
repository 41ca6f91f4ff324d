package io.github.planfacts.plan.expression;

import io.github.planfacts.base.lexer.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One of the conditions that a node joins with AND. Its SQL names the scanned table's columns
 * without an alias, so the server can be asked about it again.
 *
 * @param leftSql the SQL before its operator, which in an index condition is the index's key
 */
public record Clause(Expression tree, String sql, String leftSql) {
  /** In a clause's own SQL, a name with any alias belongs to another table. */
  static final Optional<String> BARE_NAMES = Optional.of("");

  private static final Pattern AFTER_A_WRAPPED_TEST =
      Pattern.compile(", false\\)|IS TRUE|THEN (true|1) ELSE (false|0|NULL::\\w+) END( = 1)?");

  /** The operands of the outermost operator. */
  public List<Clause> operands() {
    return tree instanceof Expression.Operation ? ExpressionParser.operands(sql) : List.of();
  }

  /** What it joins with AND, or else itself, without outer parentheses. */
  public List<Clause> conjuncts() {
    return ExpressionParser.clauses(sql, BARE_NAMES);
  }

  /** The outermost operator, or the empty string if there is none. */
  public String operator() {
    return tree instanceof Expression.Operation operation ? operation.operator() : "";
  }

  /** The left operand. Of a comparison of rows, it is the first column. */
  public Expression left() {
    Expression left =
        tree instanceof Expression.Operation && !tree.children().isEmpty()
            ? tree.children().get(0)
            : tree;
    return left instanceof Expression.Call row
            && row.function().equals("ROW")
            && !row.arguments().isEmpty()
        ? row.arguments().get(0)
        : left;
  }

  /** Whether it asks for single values, so that a B-tree can go on to search its next key. */
  public boolean isEquality() {
    return List.of("=", "= ANY", "IS NULL").contains(operator());
  }

  public boolean isNotNullTest() {
    return operator().equals("IS NOT NULL");
  }

  /** The SQL that holds where all of them do. */
  public static String conjunction(Stream<Clause> clauses) {
    return Stream.concat(Stream.of("true"), clauses.map(Clause::sql))
        .collect(Collectors.joining(") AND (", "(", ")"));
  }

  /**
   * The condition inside {@code COALESCE(x, false)}, {@code x IS TRUE} or {@code CASE WHEN x THEN 1
   * ELSE 0 END = 1}. It passes the same rows, and only it can be estimated or use an index.
   */
  public Optional<Clause> unwrapped() {
    if (!sql.startsWith("COALESCE((")
        && !sql.startsWith("CASE WHEN (")
        && !sql.endsWith(") IS TRUE")) {
      return Optional.empty();
    }
    Tokens tokens = Tokens.ofServer(sql);
    int open = tokens.is(0, "(") ? 0 : 2;
    int end = tokens.after(open);
    if (!AFTER_A_WRAPPED_TEST.matcher(tokens.text(end, tokens.size())).matches()) {
      return Optional.empty();
    }
    String inner = tokens.text(open + 1, end - 1);
    return Optional.of(ExpressionParser.whole(inner));
  }
}
