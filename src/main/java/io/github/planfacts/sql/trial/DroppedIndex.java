package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.SQLException;

/** An index that is dropped, with its constraint. That locks its table against everyone. */
final class DroppedIndex {
  private DroppedIndex() {}

  static void drop(Trial trial, String index) throws SQLException {
    long oid = Catalog.oid(trial.connection(), index);
    trial.changeSchema(Catalog.dropIndex(trial.connection(), index));
    if (Jdbc.isTrue(
        trial.connection(), "SELECT EXISTS (SELECT FROM pg_class WHERE oid = ?::oid)", oid)) {
      throw new SetupException(
          "The index "
              + index
              + " is still there after it was dropped. Look for an event trigger.");
    }
  }
}
