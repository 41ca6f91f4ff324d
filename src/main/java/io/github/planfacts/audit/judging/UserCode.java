package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows all the ways by which a statement runs a user's code, to the code that may search a
 * table. What only computes, or only adds given values to a table, cannot be slow at any size.
 */
final class UserCode {
  /** An aggregate stands for the functions that it is made of, and a domain for its checks. */
  private static final String FUNCTIONS =
      """
      WITH given AS (SELECT ?::oid AS id, ?::name[] AS calls, ?::name[] AS operators, ?::name[] AS casts)
      SELECT p.oid, 'the function ' || p.oid::regproc, proname, lanname = 'sql' AND proretset,
        CASE WHEN prokind = 'a' THEN (SELECT concat(string_agg(refobjid::regproc || '()', ' ')) FROM pg_depend
            WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND refclassid = classid)
          ELSE concat(prosrc, pg_get_function_sqlbody(p.oid)) END,
        lanname IN ('sql', 'plpgsql', 'internal')
      FROM given, pg_proc p JOIN pg_language l ON l.oid = prolang
      WHERE p.oid >= 16384 AND p.oid = ANY (id || ARRAY(
          SELECT oid FROM pg_proc WHERE proname = ANY (calls) AND prorettype <> 'trigger'::regtype
          UNION SELECT oprcode FROM pg_operator WHERE oid >= 16384 AND oprname = ANY (operators)
          UNION SELECT castfunc FROM pg_cast JOIN pg_type t ON t.oid = casttarget WHERE castfunc >= 16384 AND typname = ANY (casts)))
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
      UNION ALL
      SELECT t.oid, 'the domain ' || typname, '', false,
        concat((SELECT string_agg(pg_get_expr(conbin, 0), ' ') FROM pg_constraint WHERE contypid = t.oid), ' ::', typbasetype::regtype), true
      FROM given, pg_type t WHERE typname = ANY (casts) AND typtype = 'd' AND t.oid >= 16384
      ORDER BY 1
      """;

  private static final Pattern NEXT_VALUE =
      Pattern.compile("(?i)\\b(?:next|set)val\\W*?'+([^']+)'");

  private static final Pattern OF_AN_UNKNOWN_SEQUENCE =
      Pattern.compile("(?i)\\b(?:next|set)val\\s*+\\((?![\\s(]*+')");

  private final Connection connection;
  private final Set<String> sequences = new HashSet<>();
  private final Set<Object> seen = new HashSet<>();
  private final List<Reader> readers = new ArrayList<>();

  /**
   * Code that may search tables.
   *
   * @param name such as "the function recount"
   * @param isOpaque whether it may also search others than those that it names
   */
  record Reader(String name, List<NamedTables.Table> tables, boolean isOpaque) {}

  private record Function(
      long oid,
      String title,
      String name,
      boolean mayBeInlined,
      String source,
      boolean isReadable) {}

  private UserCode(Connection connection) {
    this.connection = connection;
  }

  /** Whether the catalog has to be asked at all. That would cost more than the usual lookup. */
  static boolean mayBeBehind(String statement, Plan plan) {
    return !Code.of(statement).isPlainQuery() || !Code.of(plan).isPlainQuery();
  }

  /** The readers that the statement runs, and whose statements are not in its plan. */
  static List<Reader> behind(Connection connection, String statement, Plan plan)
      throws SQLException {
    UserCode walk = new UserCode(connection);
    Code own = Code.of(statement);
    // A plan leaves out some expressions, such as those of VALUES, and adds those of views.
    Code planned = Code.of(plan);
    List<String> shown = planned.calls();
    for (Function function : walk.functions(0, own, planned)) {
      if (!function.mayBeInlined() || shown.contains(function.name())) {
        walk.follow(function);
      }
    }
    if (own.isDynamic() && !own.tokens().has("execute")) {
      walk.readers.add(
          new Reader("a function that is given a statement as a text", List.of(), true));
    }
    List<Change> changes = Change.allOf(plan, own);
    for (Change change : changes) {
      walk.follow(change, Optional.empty(), true);
    }
    for (Cascade cascade : Cascade.of(connection, changes)) {
      if (cascade.effect().isPresent()) {
        walk.follow(cascade.effect().get(), Optional.empty(), false);
      }
    }
    return walk.readers;
  }

  /** The names of the sequences that the statement may advance, without their schemas. */
  static Set<String> sequencesOf(Connection connection, String statement) throws SQLException {
    UserCode walk = new UserCode(connection);
    walk.noteSequences(statement);
    Code own = Code.of(statement);
    for (Function function : walk.functions(0, own)) {
      walk.follow(function);
    }
    for (Change.Kind kind : Change.Kind.values()) {
      List<Name> tables =
          kind == Change.Kind.INSERT && !own.tokens().has("merge") ? own.inserts() : own.reads();
      for (Name table : own.tokens().has(kind.word()) ? tables : List.<Name>of()) {
        walk.follow(new Change(table, kind, own), Optional.empty(), true);
      }
    }
    return walk.sequences;
  }

  private Code read(String source) throws SQLException {
    noteSequences(source);
    return Code.ofServer(source);
  }

  /**
   * It searches strings too, since a call there may run, and one sequence too many does no harm.
   */
  private void noteSequences(String source) throws SQLException {
    if (OF_AN_UNKNOWN_SEQUENCE.matcher(source).find()) {
      sequences.addAll(Jdbc.texts(connection, "SELECT relname FROM pg_class WHERE relkind = 'S'"));
    }
    NEXT_VALUE
        .matcher(source)
        .results()
        .forEach(call -> Code.wordsIn(call.group(1)).forEach(name -> sequences.add(name.name())));
  }

  private List<Function> functions(long oid, Code... codes) throws SQLException {
    return Records.list(
        connection,
        Function.class,
        FUNCTIONS,
        oid,
        Stream.of(codes).flatMap(code -> code.calls().stream()).toArray(String[]::new),
        Stream.of(codes).flatMap(code -> code.operators().stream()).toArray(String[]::new),
        Stream.of(codes).flatMap(code -> code.casts().stream()).toArray(String[]::new));
  }

  private void follow(Function function) throws SQLException {
    if (!seen.add(function.oid())) {
      return;
    }
    Code code = read(function.source());
    boolean isOpaque = !function.isReadable() || code.isDynamic();
    add(function.title(), isOpaque ? Code.wordsIn(function.source()) : code.reads(), isOpaque);
    for (Function called : functions(0, code)) {
      follow(called);
    }
    for (Name table : code.inserts()) {
      follow(new Change(table, Change.Kind.INSERT, code), Optional.of(function.title()), false);
    }
  }

  /**
   * Follows what a change runs.
   *
   * @param maker the function that makes it
   * @param isPlanned whether it is the statement's own, whose plan has its rules and subqueries
   */
  private void follow(Change change, Optional<String> maker, boolean isPlanned)
      throws SQLException {
    for (NamedTables.Table table : NamedTables.find(connection, List.of(change.table()))) {
      if (!seen.add(List.of(table, change))) {
        continue;
      }
      if (maker.isPresent() && !table.isPlain()) {
        readers.add(new Reader(maker.get(), List.of(), true));
      }
      for (AttachedCode attached : AttachedCode.runBy(connection, table.oid(), change)) {
        Code code = read(attached.expression());
        boolean isRule = attached.kind() == AttachedCode.Kind.RULE;
        if (!isPlanned) {
          add((isRule ? "a rule of " : "a policy of ") + table.name(), code.reads(), isRule);
        }
        for (Function function : functions(attached.function(), code)) {
          follow(function);
        }
      }
    }
  }

  private void add(String reader, List<Name> names, boolean isOpaque) throws SQLException {
    List<NamedTables.Table> tables = NamedTables.find(connection, names);
    if (isOpaque || !tables.isEmpty()) {
      readers.add(new Reader(reader, tables, isOpaque));
    }
  }
}
