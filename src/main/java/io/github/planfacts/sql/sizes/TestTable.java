package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.catalog.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table, partition or materialized view of the test database, as its catalog has it.
 *
 * @param root the root of its partitions, or else itself
 * @param siblings how many partitions hold the root's rows
 */
record TestTable(
    long oid,
    Name name,
    boolean holdsRows,
    boolean hasChildren,
    Outline root,
    Optional<Name> parent,
    int siblings,
    long bytes,
    List<Bound> bounds,
    List<Column> columns,
    List<Index> indexes) {

  /** What is needed to tell whether a table is a lookup table. */
  record Outline(
      long oid,
      Name name,
      int columns,
      boolean refersToOthers,
      boolean isReadable,
      boolean hasSmallintKey) {}

  /** The values of a column that a partition takes, as in {@code FOR VALUES IN (1, 2)}. */
  record Bound(String column, String values) {}

  /**
   * A column of a table, or an expression of an index.
   *
   * @param type the name of its type, below any domain
   * @param declared its type as it was written, with any modifier
   * @param category PostgreSQL's letter for the kind of type
   * @param length its fixed width, or -1
   * @param labels how many values its enum has, or 0
   * @param check a CHECK on it alone, or the empty string
   * @param parent the table that a foreign key of this column alone refers to
   */
  record Column(
      int number,
      String name,
      String type,
      String declared,
      char category,
      int length,
      boolean notNull,
      int labels,
      String check,
      Optional<Outline> parent) {
    /** How many values its enum or a CHECK allows, or 0. */
    int choices() {
      // The server prints a list as = ANY (ARRAY[...]), with more parentheses if it is cast.
      Tokens sql = Tokens.ofServer(check);
      return labels
          + sql.positions()
              .filter(at -> sql.is(at, "=", "any"))
              .map(at -> sql.skip(at + 2, "(") + 1)
              .filter(open -> sql.is(open - 1, "array", "["))
              .map(open -> itemsIn(sql, open))
              .sum();
    }

    private static int itemsIn(Tokens sql, int open) {
      return 1
          + (int) sql.positions().filter(at -> sql.opening(at) == open && sql.is(at, ",")).count();
    }

    /** As an index's expression, whose name and number say nothing of the table's columns. */
    Column nameless() {
      return new Column(
          -1, "", type, declared, category, length, true, labels, check, Optional.empty());
    }

    boolean isInteger() {
      return type.matches("int[248]");
    }

    boolean isTime() {
      return type.matches("date|timestamp(tz)?");
    }
  }

  /**
   * An index.
   *
   * @param numbers for each of its columns the number of the table's, or 0 for an expression
   * @param keys how many of those are keys
   */
  record Index(
      long oid,
      Name name,
      String method,
      boolean unique,
      List<Integer> numbers,
      int keys,
      String predicate,
      List<Column> expressions) {
    /** Whether planfacts does not know what its scans do, and so hides it from the planner. */
    boolean isHidden() {
      return !TrialFiles.knows(method);
    }
  }

  boolean isUnique(Column column) {
    return indexes.stream()
        .anyMatch(
            index ->
                index.unique()
                    && index.numbers().subList(0, index.keys()).equals(List.of(column.number())));
  }

  boolean isInAUniqueKey(Column column) {
    return indexes.stream()
        .anyMatch(
            index ->
                index.unique()
                    && index.numbers().subList(0, index.keys()).contains(column.number()));
  }

  /** Whether an index has further keys after it, which suggests that it does not narrow enough. */
  boolean leadsOtherKeys(Column column) {
    return indexes.stream()
        .anyMatch(index -> index.numbers().subList(0, index.keys() - 1).contains(column.number()));
  }

  /** How many keys stand before the last in a unique index that has the column among them, or 1. */
  int leadingKeysWith(Column column) {
    return indexes.stream()
        .filter(
            index ->
                index.unique()
                    && index.numbers().subList(0, index.keys() - 1).contains(column.number()))
        .mapToInt(index -> index.keys() - 1)
        .min()
        .orElse(1);
  }

  /** Whether it has a BRIN index, which is only made where the rows lie in order. */
  boolean hasBlockRanges(Column column) {
    return indexes.stream()
        .anyMatch(
            index -> index.method().equals("brin") && index.numbers().contains(column.number()));
  }

  /** Whether a condition names one of the index's columns. An expression may have any. */
  boolean mayServe(Index index, String condition) {
    Set<String> names =
        Tokens.ofServer(condition).stream()
            .filter(Token::isName)
            .map(Token::value)
            .collect(Collectors.toSet());
    return columns.stream()
        .filter(column -> index.numbers().contains(column.number()) || index.numbers().contains(0))
        .anyMatch(column -> names.contains(column.name()));
  }

  /** An index by what it is made of, as an export describes it. */
  List<Object> shapeOf(Index index) {
    return List.of(
        name,
        index.method(),
        index.numbers().subList(0, index.keys()).stream()
            .map(
                number ->
                    columns.stream()
                        .filter(column -> column.number() == number)
                        .map(Column::name)
                        .findFirst()
                        .orElse(""))
            .collect(Collectors.joining(", ")),
        index.predicate().isEmpty());
  }
}
