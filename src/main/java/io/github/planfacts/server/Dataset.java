package io.github.planfacts.server;

import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * The content of a database. A server seeds each dataset once, into a template, and clones that for
 * every database asked for. Datasets that are {@code equals} share a template.
 */
@FunctionalInterface
public interface Dataset {
  /** Creates and fills the tables in an empty database. */
  void seed(DataSource database) throws SQLException;

  /** A database with nothing in it. */
  static Dataset empty() {
    return EmptyDataset.INSTANCE;
  }
}
