package io.github.planfacts.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;

/**
 * A bind that sets itself, for when {@code setObject} would choose another type than the
 * application does. Its {@code toString} is what messages show.
 *
 * <pre>{@code
 * Bind untyped = (statement, index) -> statement.setObject(index, email, Types.OTHER);
 * db.explain("SELECT * FROM users WHERE email = ?", untyped);
 * }</pre>
 */
@FunctionalInterface
public interface Bind {
  /** Sets the parameter at {@code index}, which counts from 1. */
  void set(PreparedStatement statement, int index) throws SQLException;
}
