package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/** Keeps trials at a size off a database that may be production. */
public final class RealData {
  private static final long MOST_ROWS = 100_000;
  private static final long MOST_BYTES = 100_000_000;

  private static final long SMALLEST_ROW = 28;

  private static final String LARGEST =
      """
      SELECT oid::regclass FROM pg_class
      WHERE (reltuples > %s OR relpages > %s / current_setting('block_size')::int) AND relkind IN ('r', 'm') AND oid >= 16384 LIMIT 1
      """
          .formatted(MOST_ROWS, MOST_BYTES);

  /** What becomes of a statement whose database looks like a real one. */
  public enum Policy {
    REFUSE,
    COPY,
    ALLOW
  }

  /** The database looks like a real one, and the message says why. Its copy is to be used. */
  public static final class Found extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Found(String why) {
      super(why);
    }
  }

  private RealData() {}

  public static void refuse(BaseConnection connection, SizeSource source) throws SQLException {
    Subtransaction rolledBack = new Subtransaction(connection);
    try (rolledBack) {
      refuse(connection, source, List.of());
    }
  }

  /**
   * The catalog may not have counted a table yet, so the files of the statement's own are measured.
   */
  static void refuse(Connection connection, SizeSource source, List<TestTable> tables)
      throws SQLException {
    if (source.realData() == Policy.ALLOW) {
      return;
    }
    Optional<String> large = Jdbc.texts(connection, LARGEST).stream().findFirst();
    for (TestTable table : tables) {
      if (large.isEmpty()
          && table.bytes() > MOST_ROWS * SMALLEST_ROW
          && (table.bytes() > MOST_BYTES
              || Jdbc.isTrue(
                  connection,
                  "SELECT EXISTS (SELECT FROM ONLY %s OFFSET %s)"
                      .formatted(table.name().quoted(), MOST_ROWS)))) {
        large = Optional.of(table.name().toString());
      }
    }
    if (large.isPresent() && source.realData() == Policy.COPY) {
      throw new Found(large.get() + " has over 100,000 rows or 100 MB, as in a real database");
    }
    if (large.isPresent()) {
      throw new SetupException(
          "This database looks like a real one, since %s has over 100,000 rows or 100 MB, and a plan at a size is for a test database. If it is one, use sizes.onRealData() or -Dplanfacts.realData=allow."
              .formatted(large.get()));
    }
  }
}
