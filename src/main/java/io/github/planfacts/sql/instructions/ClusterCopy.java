package io.github.planfacts.sql.instructions;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.server.ownership.ServerShell;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * A copy of one database of a running server in a separate cluster, because single-user mode cannot
 * share a data directory. The copy is inside the server's data directory, so it is always removed
 * along with that.
 */
final class ClusterCopy implements AutoCloseable {
  private static final String NOT_COPYABLE =
      """
      SELECT oid::regclass FROM pg_class
      WHERE relpersistence = 'u' OR relnamespace = pg_my_temp_schema() OR reltablespace NOT IN (0, 1664) OR (
        SELECT dattablespace <> 1663 FROM pg_database WHERE datname = current_database())
      LIMIT 1
      """;
  private static final String COPY =
      """
      mkdir -m 700 %1$s %1$s/base %1$s/pg_wal %1$s/pg_tblspc || exit 1
      for f in *; do
        case $f in base|pg_wal|pg_tblspc|postmaster.*|planfacts_*) ;; *) cp -a "$f" %1$s || exit 1;; esac
      done
      cp -a base/%2$s %1$s/base && cp pg_wal/%3$s %1$s/pg_wal && cp pg_wal/%4$s %1$s/pg_wal\
      """;
  private static final String FILES =
      """
      SELECT oid, redo_wal_file, pg_walfile_name(pg_current_wal_lsn())
      FROM pg_control_checkpoint(), pg_database WHERE datname = current_database()
      """;

  private final Connection connection;
  private final ServerShell shell;
  private final String directory;

  ClusterCopy(Connection connection, ServerShell shell) {
    this.connection = connection;
    this.shell = shell;
    this.directory = "planfacts_copy_" + shell.pid();
  }

  String directory() {
    return directory;
  }

  /** Copies the committed data and runs crash recovery on the copy, so that later runs need not. */
  void fill() throws SQLException {
    for (String relation : Jdbc.texts(connection, NOT_COPYABLE)) {
      throw new SetupException(
          "Instructions are counted on a copy of the database, which cannot hold %s. Use logged, permanent tables in the default tablespace."
              .formatted(relation));
    }
    Jdbc.execute(connection, "CHECKPOINT");
    String position = walPosition();
    record Files(long database, String firstWal, String lastWal) {}
    Files files = Records.one(connection, Files.class, FILES);
    require(
        shell.run(COPY.formatted(directory, files.database(), files.firstWal(), files.lastWal())));
    if (!position.equals(walPosition())) {
      throw new SetupException(
          "The server wrote while its files were being copied. Stop its other sessions.");
    }
    require(shell.run(singleUser()));
  }

  /** Returns the command that runs statements from standard input and exits at the first error. */
  String singleUser() throws SQLException {
    String database = Jdbc.text(connection, "SELECT current_database()");
    if (!database.matches("\\w+")) {
      throw new SetupException(
          "Count instructions in a database that planfacts made, not in " + database + ".");
    }
    return "%s --single -j -F -D %s -c exit_on_error=on -c log_checkpoints=off -c shared_buffers=%s %s"
        .formatted(
            shell.executable(), directory, Jdbc.text(connection, "SHOW shared_buffers"), database);
  }

  private String walPosition() throws SQLException {
    return Jdbc.text(connection, "SELECT pg_current_wal_insert_lsn()");
  }

  private static void require(ServerShell.Result result) {
    if (!result.succeeded()) {
      throw new SetupException(
          "Could not copy the database for single-user mode, which takes as much disk again:\n"
              + result.output());
    }
  }

  @Override
  public void close() throws SQLException {
    shell.run("rm -rf " + directory);
  }
}
