package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Tables at a multiple of their faked size, for the length of one EXPLAIN. */
record GrownTables(Map<String, Double> factors) implements Condition {
  @Override
  public String label() {
    return "growing";
  }

  @Override
  public List<String> items() {
    return Conditions.pairs(factors);
  }

  @Override
  public boolean writes() {
    return true;
  }

  /** The growth itself comes after all conditions, from {@link FakedTables}. */
  @Override
  public void apply(Trial trial) throws SQLException {
    if (trial.content().hasRows()) {
      throw new SetupException(
          "Only a stand-in's tables can be grown, or those of a statement at a size. Use sql.at(sizes), or Dataset.fromStatistics with a dump of this database.");
    }
  }
}
