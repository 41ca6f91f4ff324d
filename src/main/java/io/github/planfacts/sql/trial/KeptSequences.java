package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * Keeps a trial from using up values of sequences, which a rollback does not give back. An ALTER
 * that changes nothing gives a sequence a new file, and the rollback returns to the old one.
 */
public final class KeptSequences {
  private static final String OWNED =
      """
      SELECT seqrelid::regclass::text, seqincrement FROM pg_sequence JOIN pg_class ON oid = seqrelid
      WHERE relname = ANY (?::name[]) AND pg_has_role(relowner, 'USAGE') ORDER BY oid
      """;

  private record Owned(String name, long increment) {}

  private KeptSequences() {}

  /** It waits for no lock, and so passes over one that another open transaction has used. */
  public static void in(Trial trial, Collection<String> names) throws SQLException {
    LoginRole.run(trial.connection(), () -> keep(trial, names.toArray(String[]::new)));
  }

  private static void keep(Trial trial, Object names) throws SQLException {
    BaseConnection connection = trial.connection();
    for (Owned sequence : Records.list(connection, Owned.class, OWNED, names)) {
      try (Subtransaction scope = new Subtransaction(connection)) {
        trial.changeSchema(
            "SET LOCAL lock_timeout = 1; ALTER SEQUENCE %s INCREMENT BY %s"
                .formatted(sequence.name(), sequence.increment()));
        scope.keep();
        keepCurrentValue(trial, sequence.name());
      } catch (SQLException e) {
        if (connection.isClosed() || Subtransaction.isIdle(connection)) {
          throw e;
        }
      }
    }
  }

  /** The session's own currval outlives a rollback. Setting it back touches only the new file. */
  private static void keepCurrentValue(Trial trial, String sequence) throws SQLException {
    BaseConnection connection = trial.connection();
    Optional<Long> before =
        Subtransaction.attempt(
            connection, () -> Jdbc.number(connection, "SELECT currval(?::regclass)", sequence));
    if (before.isPresent()) {
      Jdbc.Call<String> setBack =
          () -> {
            LoginRole.run(
                connection,
                () ->
                    Jdbc.text(connection, "SELECT setval(?::regclass, ?)", sequence, before.get()));
            return sequence;
          };
      trial.beforeRollback(() -> Subtransaction.attempt(connection, setBack));
    }
  }
}
