package io.github.planfacts.server.ownership;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** Marks the databases that planfacts created, to tell them from all others. */
public final class DatabaseMark {
  /** The start of the comment on such a database. The database's name follows it. */
  public static final String COMMENT = "Made by planfacts, which will drop it: ";

  private static final String IS_MARKED =
      "SELECT coalesce(shobj_description(oid, 'pg_database') = ? || datname, false) FROM pg_database WHERE datname = current_database()";

  private DatabaseMark() {}

  /** Whether the connection is to such a database. */
  public static boolean isOn(Connection connection) throws SQLException {
    return Jdbc.isTrue(connection, IS_MARKED, COMMENT);
  }
}
