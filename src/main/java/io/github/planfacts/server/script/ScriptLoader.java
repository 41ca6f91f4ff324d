package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** Runs the statements of scripts in one database. Closing it prints what was skipped. */
public final class ScriptLoader implements AutoCloseable {
  private static final Pattern SCHEMA_WITH_OWNER =
      Pattern.compile("CREATE SCHEMA (IF NOT EXISTS )?(\\S+ )?AUTHORIZATION \\S+");

  private static final Pattern NAMES_ENCODING = Pattern.compile("(?i)\\bENCODING\\s+'");

  private final DataSource source;
  private final LoadNotices notices;
  private final Predicate<ScriptStatement> setAside;
  private final ScriptDatabase database = new ScriptDatabase();
  private final DatabaseSettings settings;
  private final Map<String, String> builtInVariables;
  private ScriptSession session;
  private boolean hasCreated;
  private Optional<SourceLine> currentLine = Optional.empty();

  /** Creates a loader that skips each statement for which {@code setAside} returns true. */
  public ScriptLoader(DataSource source, LoadNotices notices, Predicate<ScriptStatement> setAside)
      throws SQLException {
    this.source = source;
    this.notices = notices;
    this.setAside = setAside;
    this.session = new ScriptSession(source, this::warn);
    List<String> names = session.values("SELECT current_database(), current_user");
    this.builtInVariables = Map.of("DBNAME", names.get(0), "USER", names.get(1));
    this.settings = new DatabaseSettings(names.get(0), notices);
  }

  /** Loads each file in a new session, because a dump leaves the search path empty. */
  public void load(List<Path> files) throws SQLException {
    files.forEach(UnpackedFile::requireFile);
    for (Path path : files) {
      if (currentLine.isPresent()) {
        renewSession();
      }
      try (ScriptFile file = new ScriptFile(path)) {
        new ScriptReader(this, notices, builtInVariables).read(file);
        requireCommitted(file.place());
      }
    }
    settings.apply(database, session);
    settings.reportUnapplied();
    session.flush();
  }

  /** Runs a statement that was set aside. */
  public void run(ScriptStatement statement) {
    currentLine = Optional.of(statement.place());
    try {
      session.execute(statement.text());
    } catch (SQLException e) {
      throw ServerErrors.of(statement, statement.place(), e);
    }
  }

  boolean hasStandardStrings() {
    return session.hasStandardStrings();
  }

  void reconnect(SourceLine location, List<String> arguments) throws SQLException {
    requireCommitted(location);
    database.connect(arguments);
    renewSession();
  }

  private void requireCommitted(SourceLine location) {
    if (session.isInTransaction()) {
      throw location.error(
          "a transaction is still open, and its work would be lost. Add COMMIT, or see whether the file was cut short.");
    }
  }

  private void renewSession() throws SQLException {
    settings.apply(database, session);
    session.close();
    session = new ScriptSession(source, this::warn);
    settings.overrideDriver(session);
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
      if (!shouldRun(statement)) {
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
        session.flush();
      }
      if (statement.isFollowedByRows()) {
        file.leaveRowsAsTheyAre(NAMES_ENCODING.matcher(statement.text()).find());
        session.copy(statement.text(), rows);
      } else {
        execute(statement);
      }
    } catch (SQLException e) {
      throw ServerErrors.of(statement, beforeRows, e);
    }
  }

  /** Returns the query's non-null values, or an empty list if the query is skipped. */
  List<String> values(ScriptStatement query) {
    try {
      return shouldRun(query) ? session.values(query.text()) : List.of();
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
    skipReason.ifPresent(what -> notices.passedOver(what, statement.place()));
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
      session.setKeepingIsoDates(statement.text());
    } else {
      execute(statement);
    }
  }

  private void execute(ScriptStatement statement) throws SQLException {
    hasCreated |= statement.outline().startsWith("CREATE ");
    Optional<ToleratedError> tolerated =
        ToleratedError.ofOpeningDrop(statement)
            .filter(drop -> !hasCreated)
            .or(() -> ToleratedError.of(statement));
    if (tolerated.isEmpty()) {
      session.execute(statement.text());
    } else if (!session.attempt(statement.text(), tolerated.get().covers())) {
      notices.passedOver(tolerated.get().what(), statement.place());
      if (statement.is(SCHEMA_WITH_OWNER)) {
        session.execute(withoutOwner(statement));
      }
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
    notices.print();
    session.close();
  }
}
