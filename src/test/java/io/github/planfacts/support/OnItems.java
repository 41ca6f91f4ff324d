package io.github.planfacts.support;

import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test its own copy of {@link TestServer#ITEMS}, and a session on it. */
public abstract class OnItems {
  protected Database database;
  protected PgSession db;

  @BeforeEach
  protected void open() {
    database = TestServer.items();
    db = PgSession.open(database.dataSource());
  }

  @AfterEach
  protected void close() {
    db.close();
    database.close();
  }
}
