package io.github.planfacts.base.jdbc;

import io.github.planfacts.SetupException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Turns what the driver throws into an error that names the remedy. */
public final class SetupErrors {
  private SetupErrors() {}

  /** Returns an error whose message starts with {@code what}, such as "Could not connect". */
  public static SetupException of(String what, SQLException cause) {
    String message = Objects.toString(cause.getMessage(), cause.toString()).strip();
    return new SetupException((what + ": " + message + "\n" + remedy(cause)).strip(), cause);
  }

  /** User code, which may throw anything. */
  @FunctionalInterface
  public interface UsersCode {
    void run() throws Exception;
  }

  /** Runs the code, and wraps any checked exception in a {@link SetupException}. */
  public static void run(String what, UsersCode code) {
    try {
      code.run();
    } catch (SQLException e) {
      throw of("Could not run " + what, e);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new SetupException("Could not run " + what + ": " + e, e);
    }
  }

  /**
   * Returns the server's C function that raised the error. Unlike the message, its name does not
   * depend on the server's language.
   */
  public static String routine(SQLException error) {
    return details(error).map(ServerErrorMessage::getRoutine).orElse("");
  }

  public static Optional<ServerErrorMessage> details(SQLException error) {
    return error instanceof PSQLException sent
        ? Optional.ofNullable(sent.getServerErrorMessage())
        : Optional.empty();
  }

  /** Returns advice if the environment caused the error, and an empty string otherwise. */
  public static String remedy(SQLException cause) {
    String state = Objects.toString(cause.getSQLState(), "");
    String message = String.valueOf(cause.getMessage());
    // Only its words tell a cancel from a timeout, and the server may speak another language.
    if (cause.getCause() instanceof SocketTimeoutException
        || (state.equals("57014") && !message.contains("user request"))) {
      return "The server did not finish in time. If the work is just long, raise -Dplanfacts.timeout, which is in seconds.";
    }
    return switch (state) {
      case "53100" ->
          message.contains("shared memory") || routine(cause).startsWith("dsm_impl")
              ? "The server is short of shared memory. Give its container more: shm_size: 1gb."
              : "The server's disk is full. Free some space, or move a local server to a larger"
                  + " disk with -Dplanfacts.workDir=DIR.";
      case "55P03" ->
          "Another session holds a lock on the table. That may be the test's own transaction, as under Spring's @Transactional."
              + " End it first, or run this in a test without one. As a superuser, failsWithout needs no lock.";
      case "28P01", "28000", "08004" ->
          "Check the user and password: PGUSER and PGPASSWORD, or those in planfacts.url.";
      case "08001", "08003", "08006", "57P01", "57P02", "57P03" ->
          "The server is not running, or it ended this session. Its log says why. After a crash, open a new session.";
      default -> "";
    };
  }
}
