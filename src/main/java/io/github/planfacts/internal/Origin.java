package io.github.planfacts.internal;

import io.github.planfacts.plan.Plan;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/**
 * Where a plan came from. It is gathered with the plan, so that a failure can explain itself
 * without a connection, and kept beside it, so that {@link Plan} stays what EXPLAIN said.
 *
 * @param name what the test called the statement; may be empty
 * @param sql its SQL alone
 * @param statement its SQL and binds, for people
 * @param text the plan as text
 * @param json the plan as the server's own JSON
 * @param server the server's version and kind
 * @param standIn whether the database is one, and so has no rows
 * @param relations the tables and indexes that the plan names
 * @param indexes those of the tables that the plan filters, which may say why none served
 * @param oldestSession another session whose snapshot can hold VACUUM back, if that may matter
 */
public record Origin(
    String name,
    String sql,
    String statement,
    String text,
    String json,
    String server,
    boolean standIn,
    List<Relation> relations,
    List<Index> indexes,
    Optional<String> oldestSession) {

  private static final Map<Plan, Origin> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * A table or index as the catalog had it.
   *
   * @param names all that stand for it: its own, its parents' and those of the statement's views
   *     over it; each with its schema, and bare too if the search path finds it
   * @param emptyPart whether it is a partition, child or parent without a single page
   * @param firstKey the first column or expression of a B-tree index; empty for any other relation
   */
  public record Relation(
      String schema,
      String name,
      long pages,
      long allVisible,
      double rows,
      List<String> names,
      boolean emptyPart,
      boolean partial,
      String firstKey) {
    public boolean analyzed() {
      return rows >= 0;
    }
  }

  /** An index of a table. Its column is empty if the first key is an expression. */
  public record Index(
      String table, String name, String column, String type, String predicate, boolean valid) {}

  /** Empty for a plan that was read from text. */
  public static Optional<Origin> of(Plan plan) {
    return Optional.ofNullable(KNOWN.get(plan));
  }

  /** The name of the plan's statement, or else the empty string. */
  public static String nameOf(Plan plan) {
    return of(plan).map(Origin::name).orElse("");
  }

  public void attachTo(Plan plan) {
    KNOWN.put(plan, this);
  }
}
