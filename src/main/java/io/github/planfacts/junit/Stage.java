package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Values;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.ResultsFolder;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What the tests of one class share: its server and its database, each made on first use. */
final class Stage implements AutoCloseable {
  private static final Sql LARGEST_RELATIONS =
      Sql.of(
              """
          SELECT oid::regclass || ' bytes', pg_relation_size(oid) FROM pg_class
          WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm') AND relname !~ '^pg_toast'
          ORDER BY 2 DESC LIMIT 20
          """)
          .with("lock_timeout", "1s");

  private final Run run;
  private final PlanTest annotation;
  private final String subject;
  private final List<String> classNames;
  private final Journal journal;
  private @Nullable PostgresServer server;
  private @Nullable Database database;
  private @Nullable DataSource dataSource;

  /** The class's name comes last, after those that it is nested in. */
  Stage(Run run, PlanTest annotation, String subject, List<String> classNames) {
    this.subject = subject;
    this.run = run;
    this.annotation = annotation;
    this.classNames = classNames;
    this.journal = run.journal(folder("beforeAll"), Map.of());
  }

  String story() {
    return String.join(".", classNames);
  }

  String subject() {
    return subject;
  }

  String source() {
    return annotation.source();
  }

  String folder(String method) {
    return classNames.stream().map(ResultsFolder::fileName).collect(Collectors.joining("/"))
        + "/"
        + ResultsFolder.fileName(method);
  }

  /** For what {@code @BeforeAll} measures. */
  Journal journal() {
    return journal;
  }

  synchronized Optional<PostgresServer> startedServer() {
    return Optional.ofNullable(server);
  }

  synchronized PostgresServer server() {
    if (server == null) {
      server = run.server(annotation.version());
    }
    return server;
  }

  synchronized DataSource dataSource() {
    if (database == null) {
      database = server().createDatabase(run.dataset(annotation.dataset()));
    }
    if (dataSource == null) {
      Map<String, String> settings = Values.pairs(List.of(annotation.settings()));
      if (!server().has(Capability.SUPERUSER)) {
        settings = PinnedSettings.permitted(settings, database);
      }
      dataSource = database.dataSource(settings);
      settings.putAll(Config.sessionSettings());
      run.files().metadata(story(), settings);
    }
    return dataSource;
  }

  @Override
  public synchronized void close() {
    if (database == null) {
      return;
    }
    try (Database dropped = database;
        PgSession db = PgSession.open(dropped.dataSource())) {
      Map<String, String> sizes = new LinkedHashMap<>();
      db.rows(LARGEST_RELATIONS)
          .forEach(row -> sizes.put(String.valueOf(row.get(0)), String.valueOf(row.get(1))));
      run.files().metadata(story(), sizes);
    } catch (SetupException e) {
      // A dead server has failed its test already, and what is left goes with the server.
      Progress.say("While closing " + story() + ": " + Outcome.firstLine(e));
    }
  }
}
