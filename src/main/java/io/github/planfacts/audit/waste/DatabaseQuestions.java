package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.catalog.TableFacts;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the search for waste has to ask the database, because a plan does not tell it. */
public interface DatabaseQuestions {
  /**
   * The facts of these tables, with those of their columns and functions that are among the words.
   */
  List<TableFacts> tables(Set<String> names, Set<String> schemas, Set<String> words)
      throws SQLException;

  TableSize size(TableFacts table) throws SQLException;

  /** The one row of a query. This is empty if the server refuses it. */
  Optional<List<Double>> numbers(String query) throws SQLException;

  /** The rows that the planner expects of a query. This is empty if the server refuses it. */
  Optional<Double> estimate(String query) throws SQLException;
}
