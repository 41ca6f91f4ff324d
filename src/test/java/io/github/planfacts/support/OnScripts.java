package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests that write SQL files and load them into an empty database of their own. */
public abstract class OnScripts {
  @TempDir protected Path folder;
  protected final Database database = TestServer.get().createDatabase(Dataset.empty());
  protected final PgSession db = PgSession.open(database.dataSource());

  @AfterEach
  void dropTheDatabase() {
    db.close();
    database.close();
  }

  protected Path file(String name, String text) {
    return Uncheck.get(() -> Files.writeString(folder.resolve(name), text));
  }

  /** What the load printed. */
  protected String load(Path... files) {
    return Console.during(
        () ->
            SetupErrors.run("the load", () -> Dataset.scripts(files).seed(database.dataSource())));
  }

  protected String load(String script) {
    return load(file("script.sql", script));
  }

  protected AbstractThrowableAssert<?, ?> assertRefused(String script) {
    return assertThatThrownBy(() -> load(script)).isInstanceOf(SetupException.class);
  }

  /** A query's rows, each as its values with bars between. */
  protected List<String> rows(String query) {
    return rows(db, query);
  }

  public static List<String> rows(PgSession session, String query) {
    return session.rowsAsText(Sql.of(query)).stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }
}
