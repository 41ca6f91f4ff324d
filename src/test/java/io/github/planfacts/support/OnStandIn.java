package io.github.planfacts.support;

import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests of stand-ins. Each database and session that they open ends with the test. */
public abstract class OnStandIn {
  @TempDir protected Path folder;
  private final List<Runnable> endings = new ArrayList<>();

  @BeforeEach
  void needsAServerForIt() {
    TestServer.get().require(Capability.STAND_IN);
  }

  @AfterEach
  void closeAll() {
    endings.forEach(Runnable::run);
  }

  protected Dataset standIn(String dump) {
    return Dataset.fromStatistics(
        Uncheck.get(() -> Files.writeString(Files.createTempFile(folder, "dump", ".sql"), dump)));
  }

  protected Database create(Dataset dataset) {
    Database database = TestServer.get().createDatabase(dataset);
    endings.add(0, database::close);
    return database;
  }

  protected PgSession open(Database database) {
    PgSession session = PgSession.open(database.dataSource());
    endings.add(0, session::close);
    return session;
  }

  protected PgSession largeShop() {
    return open(create(standIn(Dumps.LARGE_SHOP)));
  }

  /** What the files of a local server's databases take on its disk. */
  public static long kilobytesOnDisk(PgSession db) {
    String data = OnScripts.rows(db, "SELECT current_setting('data_directory')").get(0);
    return Long.parseLong(Shell.run("du", "-sk", data + "/base").split("\\s", -1)[0]);
  }
}
