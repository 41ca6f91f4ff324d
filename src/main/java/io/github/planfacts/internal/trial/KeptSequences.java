package io.github.planfacts.internal.trial;

import io.github.planfacts.internal.jdbc.Jdbc;
import io.github.planfacts.internal.jdbc.Subtransaction;
import java.sql.SQLException;
import java.util.Collection;
import org.postgresql.core.BaseConnection;

/**
 * Keeps a trial from using up values of sequences, which a rollback does not give back. An ALTER
 * that changes nothing gives a sequence a new file, and the rollback returns to the old one.
 */
public final class KeptSequences {
  private static final String ALTERS =
      """
      SELECT format('ALTER SEQUENCE %s INCREMENT BY %s', seqrelid::regclass, seqincrement) FROM pg_sequence JOIN pg_class ON oid = seqrelid
      WHERE relname = ANY (?::name[]) AND pg_has_role(relowner, 'USAGE') ORDER BY oid
      """;

  private KeptSequences() {}

  /** It waits for no lock, and so passes over one that another open transaction has used. */
  public static void in(Trial trial, Collection<String> names) throws SQLException {
    BaseConnection connection = trial.connection();
    AtSize.asLoginRole(
        trial,
        () -> {
          for (String alter :
              Jdbc.texts(connection, ALTERS, (Object) names.toArray(String[]::new))) {
            try (Subtransaction scope = new Subtransaction(connection)) {
              trial.change("SET LOCAL lock_timeout = 1; " + alter);
              scope.keep();
            } catch (SQLException e) {
              if (connection.isClosed() || Subtransaction.isIdle(connection)) {
                throw e;
              }
            }
          }
          return names;
        });
  }
}
