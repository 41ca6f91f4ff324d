package io.github.planfacts.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.TestServer;
import java.io.IOException;

/** A build in the middle of a story: it holds the server of its settings until its input ends. */
final class HoldServer {
  private HoldServer() {}

  public static void main(String[] args) throws IOException {
    try (PostgresServer server = ServerSpec.fromSettings("16.14").start();
        Database database = server.createDatabase(TestServer.ITEMS);
        PgSession db = PgSession.open(database.dataSource())) {
      System.out.println("server " + server);
      System.out.println("backend " + db.number("SELECT pg_backend_pid()"));
      System.in.read();
      System.out.println("rows " + db.number("SELECT count(*) FROM t"));
    } catch (SetupException e) {
      System.out.println("error " + e.getMessage().replace('\n', ' '));
      System.exit(1);
    }
  }
}
