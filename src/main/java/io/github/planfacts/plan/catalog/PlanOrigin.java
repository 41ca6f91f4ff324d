package io.github.planfacts.plan.catalog;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a plan came from. The plan carries it, so a check needs no connection.
 *
 * @param name what the test called the statement; may be empty
 * @param statement its SQL, binds and conditions, for people
 * @param serversText the plan as the server wrote it in text, if it was asked to
 * @param searches how each node that has an index searches it, in the order of the nodes
 * @param unpruned a generic plan with the partitions that its binds removed from this one
 */
public record PlanOrigin(
    String name,
    String sql,
    String statement,
    Optional<String> serversText,
    String json,
    CatalogFacts facts,
    List<IndexSearch> searches,
    Optional<Plan> unpruned,
    Optional<Sized> sized) {

  /**
   * The sizes that a plan was made at.
   *
   * @param notes sentences on what was assumed or may differ
   * @param matches the most rows that pass a scan's filter or a window's, where the planner had to
   *     guess
   * @param offsets the numbers that follow OFFSET in the statement
   */
  public record Sized(
      boolean isAssumed,
      List<String> notes,
      Map<PlanNode, Double> matches,
      List<Long> offsets,
      Assumptions assumptions) {}

  /** What a plan at a size takes for granted. Only an audit asks. */
  public interface Assumptions {
    /** A sentence for each guess at the tables and columns that the plan goes by. */
    List<String> guesses();

    /** The other plausible data, on which the statement may do far more work. */
    List<DataShape> otherShapes();
  }

  public static boolean isAssumed(Plan plan) {
    return plan.origin().flatMap(PlanOrigin::sized).filter(Sized::isAssumed).isPresent();
  }

  public static Optional<Assumptions> assumptionsOf(Plan plan) {
    return plan.origin().flatMap(PlanOrigin::sized).map(Sized::assumptions);
  }

  /** The name says so too, since every fact and message starts with it. */
  public PlanOrigin at(String label, Sized at) {
    return new PlanOrigin(
        (name.isEmpty() ? "" : name + ", ") + "at " + label,
        sql,
        statement,
        serversText,
        json,
        facts,
        searches,
        unpruned,
        Optional.of(at));
  }

  /** What was assumed for a plan at a size, or may differ from production. */
  public static List<String> notesOf(Plan plan) {
    return plan.origin().flatMap(PlanOrigin::sized).map(Sized::notes).orElse(List.of());
  }

  /** This is empty for a plan that was not made at a size. */
  public static Map<PlanNode, Double> matchesOf(Plan plan) {
    return plan.origin().flatMap(PlanOrigin::sized).map(Sized::matches).orElse(Map.of());
  }

  /** The name of the plan's statement, or else the empty string. */
  public static String nameOf(Plan plan) {
    return plan.origin().map(PlanOrigin::name).orElse("");
  }

  /** The text of the plan's statement, or else the empty string. */
  public static String sqlOf(Plan plan) {
    return plan.origin().map(PlanOrigin::sql).orElse("");
  }

  public String text(Plan plan) {
    return serversText.orElseGet(
        () -> "Rendered from the JSON by planfacts.\n" + PlanText.of(plan));
  }

  public PlanOrigin withJson(String other) {
    return new PlanOrigin(
        name, sql, statement, serversText, other, facts, searches, unpruned, sized);
  }

  public PlanOrigin withUnpruned(Plan whole) {
    return new PlanOrigin(
        name, sql, statement, serversText, json, facts, searches, Optional.of(whole), sized);
  }
}
