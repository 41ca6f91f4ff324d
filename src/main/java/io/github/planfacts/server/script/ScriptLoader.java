package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** Runs the statements of scripts in one database. */
public final class ScriptLoader implements AutoCloseable {
  private static final Pattern SCHEMA_WITH_OWNER =
      Pattern.compile("CREATE SCHEMA (IF NOT EXISTS )?(\\S+ )?AUTHORIZATION \\S+");
  private static final Pattern NAMES_ENCODING = Pattern.compile("(?i)\\bENCODING\\s+'");

  /** What dumps and bug reports have, and no plan depends on. */
  private static final Pattern HARMLESS_TO_SKIP =
      Pattern.compile(
          "(CREATE|DROP) DATABASE .*|DROP (?!ROLE|USER|OWNED).*|COMMENT ON .*|COPY [^(]* TO STDOUT.*|ALTER .* OWNER TO \\S+|SET (TRANSACTION_TIMEOUT|DEFAULT_WITH_OIDS) .*");

  private static final String BUILT_IN_VARIABLES =
      """
      SELECT current_database() AS "DBNAME", current_user AS "USER",
        current_setting('server_version') AS "SERVER_VERSION_NAME",
        current_setting('server_version_num') AS "SERVER_VERSION_NUM"
      """;

  private final ScriptSessions sessions;
  private final LoadNotices notices;
  private final Predicate<ScriptStatement> setAside;
  private final Director director;
  private final ScriptDatabase database = new ScriptDatabase();
  private final DatabaseSettings settings;
  private final Reply builtInVariables;
  private boolean hasCreated;
  private Optional<SourceLine> currentLine = Optional.empty();

  /**
   * Creates a loader of data, which skips each statement for which {@code setAside} returns true.
   */
  public ScriptLoader(DataSource source, LoadNotices notices, Predicate<ScriptStatement> setAside)
      throws SQLException {
    this(source, notices, setAside, Director.NONE);
  }

  /**
   * Creates a loader for an experiment. As in psql, its commits wait for the disk, and a
   * transaction may be left open.
   */
  public ScriptLoader(DataSource source, LoadNotices notices, Director director)
      throws SQLException {
    this(source, notices, statement -> false, director);
  }

  private ScriptLoader(
      DataSource source,
      LoadNotices notices,
      Predicate<ScriptStatement> setAside,
      Director director)
      throws SQLException {
    this.notices = notices;
    this.setAside = setAside;
    this.director = director;
    this.sessions = new ScriptSessions(source, director, this::warn);
    this.builtInVariables = session().query(BUILT_IN_VARIABLES);
    this.settings = new DatabaseSettings(builtInVariables.values().get(0), notices);
  }

  private boolean isBulkLoad() {
    return director.equals(Director.NONE);
  }

  private ScriptSession session() {
    return sessions.named(director.sessionName());
  }

  /** Loads each file in a new session, because a dump leaves the search path empty. */
  public void load(List<Path> files) throws SQLException {
    files.forEach(UnpackedFile::requireFile);
    for (Path path : files) {
      if (currentLine.isPresent()) {
        renewSession();
      }
      read(path, new Variables());
    }
    settings.apply(database, session());
    settings.reportUnapplied();
    session().flush();
  }

  /** Runs one file, which starts with these variables and psql's own. */
  public void read(Path path, Variables variables) throws SQLException {
    for (int at = 0; at < builtInVariables.columns().size(); at++) {
      variables.set(builtInVariables.columns().get(at), builtInVariables.values().get(at));
    }
    try (ScriptFile file = new ScriptFile(path)) {
      new ScriptReader(this, notices, variables).read(file);
      requireCommitted(file.place());
    }
  }

  void hear(ScriptComment comment) {
    director.onComment(comment);
  }

  /** Runs a statement that was set aside. */
  public void run(ScriptStatement statement) {
    currentLine = Optional.of(statement.place());
    try {
      session().execute(statement.text());
    } catch (SQLException e) {
      throw ServerErrors.of(statement, statement.place(), e);
    }
  }

  boolean hasStandardStrings() {
    return session().hasStandardStrings();
  }

  void reconnect(SourceLine location, List<String> arguments) throws SQLException {
    requireCommitted(location);
    boolean leaves = database.connect(arguments, builtInVariables.values().get(0)) && hasCreated;
    List<String> users = List.of("-", builtInVariables.values().get(1));
    if (leaves
        || arguments.stream()
            .filter(word -> !word.startsWith("-reuse"))
            .skip(1)
            .limit(1)
            .anyMatch(user -> !users.contains(user))) {
      notices.passedOver(ScriptLimits.CONNECT, location);
    } else {
      notices.ignored(ScriptLimits.CONNECT, location);
    }
    renewSession();
  }

  private void requireCommitted(SourceLine location) {
    if (isBulkLoad() && session().isInTransaction()) {
      throw location.error(
          "a transaction is still open, and its work would be lost. Add COMMIT, or see whether the file was cut short.");
    }
  }

  /** Starts a new session, which has the settings that the script gave its database. */
  public void renewSession() throws SQLException {
    if (session().isInTransaction()) {
      session().execute("ROLLBACK");
    }
    settings.apply(database, session());
    if (!isBulkLoad()) {
      settings.reportUnapplied();
    }
    sessions.end(director.sessionName());
    settings.overrideDriver(session());
  }

  /**
   * Runs a statement, unless it is set aside, deferred or barred by {@link ScriptLimits}.
   *
   * @param file the file that holds a COPY's rows, and whose encoding the statement may set
   * @param rows writes a COPY's rows to the stream that it is given
   */
  void take(ScriptStatement statement, ScriptFile file, IOConsumer<OutputStream> rows) {
    SourceLine beforeRows = file.linesRead();
    try {
      boolean runs = shouldRun(statement);
      if (runs && director.run(statement, sessions)) {
        return;
      }
      director.onOtherStatement(statement);
      if (!runs) {
        if (statement.isFollowedByRows()) {
          Uncheck.accept(rows, OutputStream.nullOutputStream());
        }
        return;
      }
      Optional<String> setting = statement.setting();
      if (setting.isPresent()) {
        set(setting.get(), statement, file);
        return;
      }
      database.trackFill(statement);
      if (statement.outline().startsWith("VACUUM")) {
        session().flush();
      }
      if (statement.isFollowedByRows()) {
        file.leaveRowsAsTheyAre(NAMES_ENCODING.matcher(statement.text()).find());
        session().copy(statement.text(), rows);
      } else {
        execute(statement);
      }
    } catch (SQLException e) {
      throw ServerErrors.of(statement, beforeRows, e);
    }
  }

  /** Returns the query's result, or nothing if the query is skipped. */
  Optional<Reply> result(ScriptStatement query) {
    director.onOtherStatement(query);
    try {
      return shouldRun(query) ? Optional.of(session().query(query.text())) : Optional.empty();
    } catch (SQLException e) {
      throw ServerErrors.of(query, query.place(), e);
    }
  }

  private boolean shouldRun(ScriptStatement statement) {
    currentLine = Optional.of(statement.place());
    ScriptLimits.refuseShell(statement);
    database.trackCreateOrDrop(statement);
    if (setAside.test(statement) || settings.collect(statement)) {
      return false;
    }
    Optional<String> skipReason = ScriptLimits.beyondTheDatabase(statement);
    skipReason.ifPresent(what -> note(what, statement));
    return skipReason.isEmpty();
  }

  /**
   * Runs a statement that changes a setting. The driver closes a session whose client encoding is
   * not UTF-8, so that setting changes how the file is decoded instead.
   */
  private void set(String setting, ScriptStatement statement, ScriptFile file) throws SQLException {
    if (setting.equals("client_encoding") || setting.equals("names")) {
      String value = statement.last();
      file.useEncoding(
          statement.outline().startsWith("RESET")
              ? "UTF8"
              : value.replaceFirst("(?s)\\([^,]*,([^,]*),.*", "$1").replaceAll("['\"\\s]", ""));
    } else if (setting.equals("datestyle")) {
      session().setKeepingIsoDates(statement.text());
    } else {
      execute(statement);
    }
  }

  private void execute(ScriptStatement statement) throws SQLException {
    hasCreated |= statement.outline().startsWith("CREATE ");
    Optional<ToleratedError> tolerated =
        ToleratedError.ofOpeningDrop(statement)
            .filter(drop -> !hasCreated)
            .or(() -> ToleratedError.of(statement))
            .filter(error -> !notices.isStrict() || statement.is(HARMLESS_TO_SKIP));
    if (tolerated.isEmpty()) {
      session().execute(statement.text());
    } else if (!session().attempt(statement.text(), tolerated.get().covers())) {
      note(tolerated.get().what(), statement);
      if (statement.is(SCHEMA_WITH_OWNER)) {
        session().execute(withoutOwner(statement));
      }
    }
  }

  private void note(String skipped, ScriptStatement statement) {
    if (statement.is(HARMLESS_TO_SKIP)) {
      notices.ignored(skipped, statement.place());
    } else {
      notices.passedOver(skipped, statement.place());
    }
  }

  /** Removes the AUTHORIZATION clause. An unnamed schema is named after its intended owner. */
  private static String withoutOwner(ScriptStatement schema) {
    List<String> tokens = schema.tokens();
    int authorization = tokens.size() - 2;
    boolean named = !schema.outline().matches("CREATE SCHEMA (IF NOT EXISTS )?AUTHORIZATION \\S+");
    return String.join(" ", tokens.subList(0, authorization))
        + (named ? "" : " " + tokens.get(authorization + 1));
  }

  private void warn(String warning) {
    currentLine.ifPresent(
        location ->
            notices.add(
                "The server warned: " + Text.brief(Passwords.masked(warning), 200), location));
  }

  @Override
  public void close() throws SQLException {
    if (isBulkLoad()) {
      notices.print();
    }
    sessions.close();
  }
}
