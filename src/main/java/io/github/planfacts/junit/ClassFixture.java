package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.Outcome;
import io.github.planfacts.report.evidence.TestRecord;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.sizes.Collation;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** What the tests of one class share: its server and its database, each made on first use. */
final class ClassFixture implements AutoCloseable {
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
  private final List<Class<?>> types;
  private final Optional<Supplier<ClassFixture>> lender;
  private final Journal journal;
  private final PublishedFigures figures;
  private final Map<String, Boolean> recorded = new ConcurrentHashMap<>();
  private @Nullable PostgresServer server;
  private @Nullable Database database;
  private @Nullable DataSource dataSource;

  /** The class comes last, after those that it is nested in. */
  ClassFixture(Run run, List<ExtensionContext> classes, Supplier<ClassFixture> enclosing) {
    this.run = run;
    subject = classes.get(0).getDisplayName();
    types =
        classes.stream().<Class<?>>map(ExtensionContext::getRequiredTestClass).distinct().toList();
    annotation =
        types.stream()
            .flatMap(type -> AnnotationSupport.findAnnotation(type, PlanTest.class).stream())
            .reduce((outer, inner) -> inner)
            .orElseThrow();
    boolean borrows =
        annotation.sharedDatabase()
            && !AnnotationSupport.isAnnotated(types.get(types.size() - 1), PlanTest.class);
    lender = borrows ? Optional.of(enclosing) : Optional.empty();
    journal = newJournal("beforeAll", Map.of());
    figures = new PublishedFigures(run.configuration().timingsOff());
  }

  private String story() {
    return types.stream().map(Class::getSimpleName).collect(Collectors.joining("."));
  }

  Journal newJournal(String method, Map<String, String> published) {
    Stream<String> folders =
        Stream.concat(types.stream().map(Class::getSimpleName), Stream.of(method));
    return run.files()
        .journal(folders.map(Text::fileName).collect(Collectors.joining("/")), published);
  }

  /** For what {@code @BeforeAll} measures. */
  Journal journal() {
    return journal;
  }

  private synchronized Optional<PostgresServer> startedServer() {
    return Optional.ofNullable(server);
  }

  /** Gives a test that ran to its end its answer, or else returns the mistake in that. */
  Optional<Throwable> answer(Method test, Journal evidence) {
    boolean isOtherRun =
        run.configuration().fullScale()
            || startedServer()
                .filter(started -> !Versions.sameMajor(started.version(), annotation.version()))
                .isPresent();
    return Answers.give(test, evidence, name -> isOtherRun || figures.isUntimed(name));
  }

  /** Sends the record of a finished test, or of a failed set-up, to the files and the report. */
  void publish(String name, Optional<Throwable> thrown, Journal evidence) {
    Optional<PostgresServer> started = startedServer();
    if (thrown.filter(SetupException.class::isInstance).isPresent()) {
      started
          .map(PostgresServer::log)
          .filter(log -> !log.isEmpty())
          .ifPresent(log -> evidence.onFile("server.log", log));
    }
    evidence.saveLogs();
    Class<?> testClass = types.get(types.size() - 1);
    Fact outcome = Outcome.of(name, thrown, evidence);
    run.publish(
        new TestRecord(
            story(),
            subject,
            AnnotationSupport.findAnnotation(testClass, Claim.class).map(Claim::value).orElse(""),
            annotation.source(),
            evidence.servers(started.map(Object::toString)),
            run.configuration().experiment(),
            outcome,
            evidence.facts(),
            evidence.notes(),
            evidence.answer(outcome.verdict())),
        evidence);
  }

  /** For a failure or a skip that came with no evidence. */
  void publishAlone(String name, Throwable thrown) {
    publish(name, Optional.of(thrown), newJournal(name, Map.of()));
  }

  PublishedFigures figures() {
    return figures;
  }

  /** Whether each test that has a record, and that JUnit has yet to finish, had failed by then. */
  Map<String, Boolean> recorded() {
    return recorded;
  }

  synchronized PostgresServer server() {
    if (server == null) {
      server = run.server(ServerSpec.fromSettings(annotation.version()));
    }
    return server;
  }

  private synchronized Database database() {
    if (database == null) {
      database = lender.map(outer -> outer.get().database()).orElseGet(this::cloneDataset);
    }
    return database;
  }

  private Database cloneDataset() {
    Dataset dataset = run.dataset(annotation.dataset());
    String locale = annotation.locale();
    return server().createDatabase(locale.isEmpty() ? dataset : Dataset.inLocale(locale, dataset));
  }

  synchronized DataSource dataSource() {
    if (dataSource == null) {
      Map<String, String> settings = SettingValues.pairs(List.of(annotation.settings()));
      if (!server().has(Capability.SUPERUSER)) {
        settings = PinnedSettings.permitted(settings, database());
      }
      dataSource = database().dataSource(settings);
      settings.putAll(run.configuration().sessionSettings());
      settings.put("locale", localeOf(database()));
      run.files().metadata(story(), settings);
    }
    return dataSource;
  }

  private static String localeOf(Database database) {
    try (Connection connection = database.dataSource().getConnection()) {
      Collation collation = Collation.of(connection);
      return collation.locale() + " (" + collation.provider() + ")";
    } catch (SQLException e) {
      throw SetupErrors.of("Could not read the locale of " + database, e);
    }
  }

  @Override
  public synchronized void close() {
    if (database == null || lender.isPresent()) {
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
