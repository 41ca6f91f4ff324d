package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Settings that win over the session's. The server refuses one that it does not take. */
record SessionSettings(Map<String, String> values) implements Condition {
  @Override
  public String label() {
    return "with";
  }

  @Override
  public List<String> items() {
    return Conditions.pairs(values);
  }

  @Override
  public boolean writes() {
    return false;
  }

  @Override
  public void apply(Trial trial) throws SQLException {
    for (Map.Entry<String, String> setting : values.entrySet()) {
      Jdbc.text(
          trial.connection(),
          "SELECT set_config(?, ?, true)",
          setting.getKey(),
          setting.getValue());
    }
  }
}
