package io.github.planfacts.support;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.postgresql.ds.PGSimpleDataSource;

/** The test server as someone else's: a role that is no superuser, with a database and a table. */
public final class SharedServer implements AutoCloseable {
  public static final String PASSWORD = "s3cr3t&+pw";
  private static final AtomicInteger COUNT = new AtomicInteger();

  public final String role = "team" + COUNT.incrementAndGet();
  private final Database database = TestServer.get().createDatabase(Dataset.empty());
  private final PgSession admin = PgSession.open(database.dataSource());

  public SharedServer() {
    admin.execute("CREATE ROLE " + role + " LOGIN CREATEDB PASSWORD '" + PASSWORD + "'");
    admin.execute("CREATE DATABASE " + role + " OWNER " + role);
    try (PgSession owner = asOwner()) {
      owner.execute("CREATE TABLE events AS SELECT generate_series(1, 3) AS id");
    }
  }

  public SharedServer marked() {
    admin.execute(
        "COMMENT ON DATABASE "
            + role
            + " IS 'planfacts may create and drop its own databases on this server'");
    return this;
  }

  public PgSession admin() {
    return admin;
  }

  public PgSession asOwner() {
    PGSimpleDataSource source = (PGSimpleDataSource) TestServer.as(role, PASSWORD, database);
    source.setDatabaseName(role);
    return PgSession.open(source);
  }

  public int port() {
    return ((PGSimpleDataSource) database.dataSource()).getPortNumbers()[0];
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:%s/%s?user=%<s&password=s3cr3t%%26%%2Bpw"
        .formatted(port(), role);
  }

  /** The names of the role's databases. */
  public List<Object> databases() {
    return admin
        .rows(Sql.of("SELECT datname::text FROM pg_database WHERE datdba = ?::regrole", role))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  public boolean usersTableIsUntouched() {
    try (PgSession owner = asOwner()) {
      return owner.number("SELECT sum(id) FROM events") == 6;
    }
  }

  @Override
  public void close() {
    admin.close();
    database.close();
  }
}
