package io.github.planfacts.support;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** One real server for all the library's tests. It ends with the JVM. */
public final class TestServer {
  public static final String VERSION = System.getProperty("unit.version", "18");

  /** A server that does not wait for the disk, which would be most of a small test's time. */
  public static final ServerSpec SPEC = ServerSpec.embedded(VERSION).with("fsync", "off");

  /** 20,000 rows, analyzed; k = id and has no index; one status in a thousand is open. */
  public static final Dataset ITEMS =
      database -> {
        try (PgSession db = PgSession.open(database)) {
          db.execute(
              """
              CREATE TABLE t (id int PRIMARY KEY, k int, amount numeric, status text);
              INSERT INTO t SELECT g, g, g, CASE WHEN g % 1000 = 0 THEN 'open' ELSE 'done' END
              FROM generate_series(1, 20000) g;
              CREATE INDEX t_amount ON t (amount);
              CREATE INDEX t_open ON t (id) WHERE status = 'open';
              ANALYZE t
              """);
        }
      };

  private static final class Started {
    static final PostgresServer SERVER = start();

    /** Each test logs in often, so the password gets a hash that is cheap to check. */
    private static PostgresServer start() {
      PostgresServer server = SPEC.start();
      try (Database database = server.createDatabase(Dataset.empty());
          PgSession db = PgSession.open(database.dataSource())) {
        // The setting exists from 16.
        db.execute(
            "SELECT set_config(name, '1', false) FROM pg_settings WHERE name = 'scram_iterations'");
        String password = ((PGSimpleDataSource) database.dataSource()).getPassword();
        db.execute("ALTER ROLE CURRENT_USER PASSWORD '" + password + "'");
      }
      return server;
    }
  }

  private TestServer() {}

  public static PostgresServer get() {
    return Started.SERVER;
  }

  public static Database items() {
    return get().createDatabase(ITEMS);
  }

  /** The same database as another role. */
  public static DataSource as(String role, String password, Database database) {
    PGSimpleDataSource source = (PGSimpleDataSource) database.dataSource();
    source.setUser(role);
    source.setPassword(password);
    return source;
  }
}
