package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;

/** Indexes that are dropped, with their constraints. That locks their tables against everyone. */
public record DroppedIndexes(List<String> items) implements Condition {
  @Override
  public String label() {
    return "without";
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public void apply(Trial trial) throws SQLException {
    LoginRole.runIfSized(trial, () -> drop(trial));
  }

  private List<String> drop(Trial trial) throws SQLException {
    for (String index : items) {
      String quoted = Catalog.resolve(trial.connection(), index);
      long oid = Jdbc.number(trial.connection(), "SELECT ?::regclass::oid", quoted);
      trial.changeSchema(Catalog.dropIndex(trial.connection(), index));
      if (Jdbc.isTrue(
          trial.connection(), "SELECT EXISTS (SELECT FROM pg_class WHERE oid = ?::oid)", oid)) {
        throw new SetupException(
            "The index "
                + index
                + " is still there after it was dropped. Look for an event trigger.");
      }
    }
    return items;
  }
}
