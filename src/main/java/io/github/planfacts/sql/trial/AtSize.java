package io.github.planfacts.sql.trial;

import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import java.sql.SQLException;
import java.util.List;

/** The statement's tables with production's sizes and statistics, for the length of one EXPLAIN. */
record AtSize(SizeSource source) implements Condition {
  @Override
  public String label() {
    return "at";
  }

  @Override
  public List<String> items() {
    return List.of(source.label());
  }

  @Override
  public boolean writes() {
    return true;
  }

  /** The sizes themselves come after all conditions, from {@link FakedTables}. */
  @Override
  public void apply(Trial trial) throws SQLException {
    Sizing.takeSettings(trial.connection(), source);
  }
}
