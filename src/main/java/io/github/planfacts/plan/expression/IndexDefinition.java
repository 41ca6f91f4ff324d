package io.github.planfacts.plan.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What CREATE INDEX says of an index.
 *
 * @param keys each column or expression as SQL, without its collation, operator class and order
 * @param keyDefinitions the same with them
 * @param includes whether it holds further columns that are no keys
 * @param predicate the condition of a partial index, or the empty string
 */
public record IndexDefinition(
    boolean unique,
    List<String> keys,
    List<String> keyDefinitions,
    boolean includes,
    String predicate) {
  /** Reads the statement as {@code pg_get_indexdef} prints it. */
  public static IndexDefinition parse(String statement) {
    ExpressionParser parser = new ExpressionParser(statement, Optional.empty());
    int end = parser.size();
    int open = parser.find("USING", 0, end) + 2;
    int close = parser.after(open) - 1;
    List<String> keys = new ArrayList<>();
    List<String> definitions = new ArrayList<>();
    for (int key = open + 1; key < close; key = parser.find(",", key, close) + 1) {
      keys.add(parser.firstOperand(key, close));
      definitions.add(parser.sql(key, parser.find(",", key, close)));
    }
    return new IndexDefinition(
        statement.startsWith("CREATE UNIQUE "),
        List.copyOf(keys),
        List.copyOf(definitions),
        parser.find("INCLUDE", open, end) < end,
        parser.sql(parser.find("WHERE", open, end) + 1, end));
  }
}
