package io.github.planfacts.audit.judging;

import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.sql.statement.BuiltIn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A text of SQL or PL/pgSQL, read for the names in it. It cannot tell a table from a variable, so
 * the catalog decides what they are. A name without a schema has an empty one.
 */
record Code(Tokens tokens) {
  private static final Set<String> BEFORE_A_TABLE =
      Set.of("from", "join", "update", "table", "using", "truncate", "copy", "view");
  private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge");

  /** These run a statement that they are given as a text. */
  private static final Pattern DYNAMIC_FUNCTION =
      Pattern.compile(
          "(query|table|schema|database)_to_xml\\w*|ts_stat|dblink\\w*|crosstab\\d?|connectby");

  private static final Pattern COMMON_OPERATOR = Pattern.compile("[-+*/<>=!]{1,2}|\\?|!?~~\\*?");
  private static final Pattern QUOTE_OR_COMMENT = Pattern.compile("'|--|/\\*|\\$\\w*\\$");

  /** Of a statement as the driver takes it. */
  static Code of(String statement) {
    return new Code(Tokens.of(statement));
  }

  /** Of a function's body, or of what the server prints. */
  static Code ofServer(String source) {
    return new Code(Tokens.ofServer(source));
  }

  /** Of the expressions in a plan. */
  static Code of(Plan plan) {
    return ofServer(
        plan.nodes().stream()
            .flatMap(node -> ExpressionList.allOf(node).stream())
            .collect(Collectors.joining(";")));
  }

  /** All that may be a name, also in the strings and comments of a source in any language. */
  static List<Name> wordsIn(String source) {
    String open = QUOTE_OR_COMMENT.matcher(source).replaceAll(" ");
    return Stream.of(open, open.replace('"', ' '))
        .map(Code::ofServer)
        .flatMap(
            code ->
                code
                    .names(code.tokens.positions().filter(at -> !code.tokens.is(at - 1, ".")))
                    .stream())
        .distinct()
        .toList();
  }

  List<String> calls() {
    return values(
        tokens
            .positions()
            .filter(
                at ->
                    tokens.isCall(at)
                        && !BuiltIn.isAt(tokens, at, BuiltIn.GROUPING, BuiltIn.KEYWORD)));
  }

  List<String> casts() {
    return values(afterCasts());
  }

  List<String> operators() {
    return tokens.stream()
        .filter(token -> token.is(Kind.OPERATOR))
        .map(token -> token.text().replace("??", "?"))
        .distinct()
        .toList();
  }

  List<Name> inserts() {
    return names(tokens.positions().filter(at -> tokens.is(at - 2, "insert", "into")));
  }

  /** What stands where a table is searched, for reading or for a change. */
  List<Name> reads() {
    IntStream.Builder tables = IntStream.builder();
    boolean isInList = false;
    for (int at = 0; at < tokens.size(); at++) {
      boolean introduces =
          (BEFORE_A_TABLE.contains(tokens.word(at)) && !isOtherFrom(at))
              || tokens.is(at - 1, "merge", "into");
      isInList =
          (introduces && tokens.isAny(at, "from", "using"))
              || (isInList && !tokens.isAny(at, ";", "loop"));
      int name =
          introduces || (isInList && tokens.is(at, ",")) ? tokens.skip(at + 1, "(", "only") : -1;
      if (name > 0 && !tokens.is(tokens.afterName(name), "(")) {
        tables.add(name);
      }
    }
    List<Name> all = new ArrayList<>(names(tables.build()));
    all.addAll(tokens.has("do", "update") ? inserts() : List.of());
    return all;
  }

  /** Whether it only reads, with PostgreSQL's commonest functions, casts and operators. */
  boolean isPlainQuery() {
    return !mayWrite()
        && operators().stream().allMatch(COMMON_OPERATOR.asMatchPredicate())
        && afterCasts()
            .allMatch(
                at -> BuiltIn.isAt(tokens, at, BuiltIn.GROUPING, BuiltIn.TYPE, BuiltIn.AGGREGATE))
        && BuiltIn.areAllCalls(
            tokens,
            0,
            BuiltIn.GROUPING,
            BuiltIn.KEYWORD,
            BuiltIn.TYPE,
            BuiltIn.AGGREGATE,
            BuiltIn.SCALAR);
  }

  boolean mayWrite() {
    return tokens.hasAny(WRITES);
  }

  /** Whether it runs a statement that is put together as it runs. */
  boolean isDynamic() {
    return tokens.has("execute") || calls().stream().anyMatch(DYNAMIC_FUNCTION.asMatchPredicate());
  }

  /** Whether an UPDATE in it may set the column. A plan does not tell. */
  boolean assigns(String column) {
    return tokens
        .positions()
        .filter(at -> isName(at, column))
        .anyMatch(
            at -> {
              int open = tokens.opening(at);
              return (tokens.isAny(at - 1, "set", ",") && tokens.isAny(at + 1, "=", "[", "."))
                  || (tokens.isAny(open - 1, "set", ",") && tokens.is(tokens.after(open), "="));
            });
  }

  /** Whether every INSERT in it lists the column. */
  boolean inserts(String column) {
    return tokens
        .positions()
        .filter(at -> tokens.is(at, "insert"))
        .map(at -> tokens.find(at, Set.of("(", "values", "select", ";")))
        .allMatch(
            open ->
                IntStream.range(open + 1, tokens.after(open)).anyMatch(at -> isName(at, column)));
  }

  /** FROM in these introduces no table. */
  private boolean isOtherFrom(int at) {
    return tokens.is(at, "from")
        && (tokens.is(at - 1, "distinct")
            || tokens.isAny(tokens.opening(at) - 1, "extract", "substring", "trim", "overlay"));
  }

  /** The last part of each name that may be the type of a cast. */
  private IntStream afterCasts() {
    return tokens
        .positions()
        .filter(at -> tokens.isAny(at - 1, "::", "as") && tokens.get(at).isName())
        .map(at -> tokens.afterName(at) - 1);
  }

  private boolean isName(int at, String name) {
    return tokens.get(at).isName() && tokens.get(at).value().equals(name);
  }

  private List<String> values(IntStream positions) {
    return positions.mapToObj(at -> tokens.get(at).value()).distinct().toList();
  }

  private List<Name> names(IntStream starts) {
    return starts
        .filter(at -> tokens.get(at).isName())
        .mapToObj(
            at ->
                tokens.afterName(at) > at + 1
                    ? new Name(tokens.get(at).value(), tokens.get(at + 2).value())
                    : new Name("", tokens.get(at).value()))
        .distinct()
        .toList();
  }
}
