package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/**
 * What a series of trials at a size shares while the schema and the rows stand still: the sparse
 * files, which take the server's shell to make, and all that was read and worked out for a table.
 */
public final class SizingSeries implements AutoCloseable {
  private final Map<BaseConnection, TrialFiles> files = new HashMap<>();
  private final Map<BaseConnection, RowsAtHand> rows = new HashMap<>();
  private final Map<List<Object>, Sizing> sizings = new HashMap<>();

  /** It takes a superuser. */
  public TrialFiles filesOn(BaseConnection connection) throws SQLException {
    TrialFiles own = files.get(connection);
    if (own == null || own.isHalfFull()) {
      if (own != null) {
        own.close();
      }
      own = new TrialFiles(connection);
      files.put(connection, own);
    }
    return own;
  }

  /** A sizing of these tables. It is a new one if the trial has changed their indexes. */
  public Sizing sizing(
      BaseConnection connection,
      SizeSource source,
      AssumedRows assumed,
      List<Long> tables,
      boolean hasChanged)
      throws SQLException {
    List<Object> key =
        List.of(
            connection,
            Set.copyOf(tables),
            source.label(),
            source.small(),
            source.large(),
            source.shape());
    Sizing sizing = hasChanged ? null : sizings.get(key);
    if (sizing == null) {
      sizing =
          new Sizing(
              connection,
              source,
              assumed,
              rows.computeIfAbsent(connection, RowsAtHand::new),
              tables);
    }
    if (!hasChanged) {
      sizings.put(key, sizing);
    }
    return sizing;
  }

  /** The files of a connection that has ended are removed by their watcher. */
  @Override
  public void close() throws SQLException {
    for (Map.Entry<BaseConnection, TrialFiles> own : files.entrySet()) {
      BaseConnection connection = own.getKey();
      if (!connection.isClosed()) {
        Subtransaction.run(
            connection,
            () -> {
              Jdbc.execute(connection, "SET LOCAL ROLE NONE");
              own.getValue().close();
              return true;
            });
      }
    }
    files.clear();
  }
}
