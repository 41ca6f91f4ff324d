package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;

/**
 * Keeps the functions that the planner calls from writing while tables have faked files. A rollback
 * does not undo such a write: an index would point into a file that is gone, and each checkpoint
 * would fail on that file's pages.
 *
 * <p>The ban is a read-only savepoint. No function can end that, and releasing it lets us write
 * again.
 */
final class WriteBan {
  private static final String READ_ONLY = "SET LOCAL transaction_read_only = on";

  /**
   * A read-only transaction still takes commands of maintenance, and before 16 a RESET of its mode.
   * A function that has either gets a setting that fails as soon as it is called.
   */
  private static final String DISARM =
      """
      UPDATE pg_catalog.pg_proc SET proconfig = '{transaction_read_only=off}'
      WHERE oid >= 16384 AND prolang NOT IN (12, 13) AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
        AND concat(prosrc, proconfig) ~* '(^|[;'']|\\m(begin|then|else|loop)\\M)\\s*(analy[sz]e|reindex|cluster)[\\s;''(]|\\m(brin_(de)?summarize|gin_clean)_|transaction_read_only(?!''\\s*\\))|''\\s*reset\\s'
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = 'pg_proc'::regclass AND objid = oid AND deptype = 'e')
      """;

  private final BaseConnection connection;
  private boolean holds;

  WriteBan(BaseConnection connection) {
    this.connection = connection;
  }

  /** Deals with the functions that the ban would not stop. It takes a superuser. */
  void disarm() throws SQLException {
    Jdbc.texts(connection, DISARM);
  }

  void begin() throws SQLException {
    Jdbc.execute(connection, "SAVEPOINT planfacts_ban; " + READ_ONLY);
    holds = true;
  }

  /** The locks and settings that were taken meanwhile stay. */
  void end() throws SQLException {
    Jdbc.execute(connection, "RELEASE planfacts_ban");
    holds = false;
  }

  /** Makes a change of our own, which lasts while the question is answered under the ban. */
  <T> T after(LoginRole.Change change, Jdbc.Call<T> question) throws SQLException {
    end();
    T answer =
        Subtransaction.run(
            connection,
            () -> {
              change.make();
              begin();
              return question.call();
            });
    begin();
    return answer;
  }

  /** Throws an error that names the cause, if this one came of the ban or of a faked file. */
  void explain(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    boolean resets =
        state.equals("0A000") && String.valueOf(e.getMessage()).contains("transaction_read_only");
    if (holds && (resets || state.matches("2500[16]"))) {
      throw new SetupException(
          "The planner calls a function that writes, and nothing may be written while tables have a size that is not theirs. Declare it VOLATILE, as a function that writes has to be, or bind its result.\n"
              + e.getMessage(),
          e);
    }
    if (holds && state.equals("XX002")) {
      throw new SetupException(
          "The planner calls a function that searches a GiST or hash index of the statement's tables, which has no entries at a size. Bind the function's result.");
    }
  }
}
