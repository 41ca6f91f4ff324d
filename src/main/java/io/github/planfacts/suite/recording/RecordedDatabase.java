package io.github.planfacts.suite.recording;

import io.github.planfacts.SetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/**
 * A database as the application logs in to it.
 *
 * @param lender is asked only if the server refuses the login, as when no password could be found
 */
public record RecordedDatabase(Login login, Lender lender) {
  private static final Set<String> REFUSED_LOGIN = Set.of("28P01", "28000", "08004");

  /** The source of the application's connections. */
  @FunctionalInterface
  public interface Lender {
    /** A connection with this login, if one can be had that nobody else uses or waits for. */
    Optional<Connection> lend(Login login) throws SQLException;
  }

  /** Gives a connection that is not recorded, and is the audit's alone until it is closed. */
  public Connection connect() throws SQLException {
    try {
      return login.connect();
    } catch (SQLException e) {
      if (!REFUSED_LOGIN.contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      return lender
          .lend(login)
          .orElseThrow(
              () ->
                  new SetupException(
                      "The audit found no password for a connection of its own, and will not use the application's. Put the password in the URL, or start the URL with jdbc:planfacts:."));
    }
  }
}
