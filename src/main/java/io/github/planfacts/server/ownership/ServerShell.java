package io.github.planfacts.server.ownership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Optional;

/**
 * Runs shell commands as the server's user in its data directory, locally or in a container. A
 * command ends when the server stops or the statement times out.
 */
public final class ServerShell {
  private final Connection connection;
  private final String pid;

  private ServerShell(Connection connection) throws SQLException {
    this.connection = connection;
    this.pid = Jdbc.text(connection, "SELECT pg_backend_pid()");
  }

  public record Result(boolean succeeded, String output) {}

  /**
   * Returns an empty value unless the role is a superuser on a Linux server that planfacts started.
   */
  public static Optional<ServerShell> of(Connection connection) throws SQLException {
    boolean allowed =
        Jdbc.isTrue(
            connection,
            """
            SELECT current_setting('planfacts.server', true) IN ('embedded', 'installation', 'source', 'container')
              AND current_setting('is_superuser')::bool AND version() ~ 'linux'
            """);
    return allowed ? Optional.of(new ServerShell(connection)) : Optional.empty();
  }

  /** The process id of the session. */
  public String pid() {
    return pid;
  }

  /** Returns a shell expression for the path of the server's executable. */
  public String executable() {
    return "\"$(readlink /proc/" + pid + "/exe)\"";
  }

  public boolean has(String program) throws SQLException {
    return run("command -v " + program).succeeded();
  }

  /**
   * Runs a command, which must hold no user text. Pass such text as the input of {@link
   * #run(String, String)}.
   */
  public Result run(String command) throws SQLException {
    return copy("SELECT WHERE false", command);
  }

  public Result run(String command, String input) throws SQLException {
    // COPY would escape the line breaks and backslashes of plain text.
    String encoded = Base64.getEncoder().encodeToString(input.getBytes(UTF_8));
    return copy("SELECT '" + encoded + "'", "base64 -d | { " + command + "; }");
  }

  /**
   * Runs a command by COPY TO PROGRAM. Its output goes to a file, because a table would write WAL.
   */
  private Result copy(String query, String command) throws SQLException {
    String file = "planfacts_" + pid + ".out";
    String program =
        "( %s ) >%s 2>&1; printf '\\n%%s' $? >>%<s; cat >/dev/null".formatted(command, file);
    Jdbc.execute(connection, "COPY (" + query + ") TO PROGRAM " + Quoting.literal(program));
    String output =
        new String(
            Jdbc.list(connection, row -> row.getBytes(1), "SELECT pg_read_binary_file(?)", file)
                .get(0),
            UTF_8);
    return new Result(
        output.endsWith("\n0"), output.substring(0, output.lastIndexOf('\n')).strip());
  }
}
