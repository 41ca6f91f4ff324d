package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Text;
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

/** Runs scripts' statements in one database. Closing it tells what it passed over. */
public final class ScriptLoader implements AutoCloseable {
  private static final Pattern SCHEMA_WITH_OWNER =
      Pattern.compile("CREATE SCHEMA (IF NOT EXISTS )?(\\S+ )?AUTHORIZATION \\S+");

  private static final Pattern NAMES_ENCODING = Pattern.compile("(?i)\\bENCODING\\s+'");

  private final DataSource source;
  private final Remarks remarks;
  private final Predicate<ScriptStatement> setAside;
  private final ScriptDatabase database = new ScriptDatabase();
  private final DatabaseSettings settings;
  private final Map<String, String> builtInVariables;
  private ScriptSession session;
  private boolean hasCreated;
  private Optional<Place> running = Optional.empty();

  /** The caller sees each statement first, and those that it sets aside are not run. */
  public ScriptLoader(DataSource source, Remarks remarks, Predicate<ScriptStatement> setAside)
      throws SQLException {
    this.source = source;
    this.remarks = remarks;
    this.setAside = setAside;
    this.session = new ScriptSession(source, this::warn);
    List<String> names = session.values("SELECT current_database(), current_user");
    this.builtInVariables = Map.of("DBNAME", names.get(0), "USER", names.get(1));
    this.settings = new DatabaseSettings(names.get(0), remarks);
  }

  /** Each file has a session of its own, since a dump leaves its search path empty. */
  public void load(List<Path> files) throws SQLException {
    files.forEach(Packaging::requireFile);
    for (Path path : files) {
      if (running.isPresent()) {
        renewSession();
      }
      try (ScriptFile file = new ScriptFile(path)) {
        new ScriptReader(this, remarks, builtInVariables).read(file);
        requireCommitted(file.place());
      }
    }
    settings.apply(database, session);
    settings.tellTheRest();
    session.flush();
  }

  /** Runs a statement that was set aside. */
  public void run(ScriptStatement statement) {
    running = Optional.of(statement.place());
    try {
      session.execute(statement.text());
    } catch (SQLException e) {
      throw ServerErrors.of(statement, statement.place(), e);
    }
  }

  boolean hasStandardStrings() {
    return session.hasStandardStrings();
  }

  void reconnect(Place place, List<String> arguments) throws SQLException {
    requireCommitted(place);
    database.connect(arguments);
    renewSession();
  }

  private void requireCommitted(Place place) {
    if (session.isInTransaction()) {
      throw place.error(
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
   * Runs a statement, unless the rules keep it out.
   *
   * @param file where its rows are, if it is a COPY, and whose encoding it may set
   * @param rows passes those rows on
   */
  void take(ScriptStatement statement, ScriptFile file, IOConsumer<OutputStream> rows) {
    Place beforeRows = file.linesRead();
    try {
      if (!admits(statement)) {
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
      database.fill(statement);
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

  /** The values that a query gives; none if the rules keep it out. */
  List<String> values(ScriptStatement query) {
    try {
      return admits(query) ? session.values(query.text()) : List.of();
    } catch (SQLException e) {
      throw ServerErrors.of(query, query.place(), e);
    }
  }

  private boolean admits(ScriptStatement statement) {
    running = Optional.of(statement.place());
    Reach.refuseShell(statement);
    database.notice(statement);
    if (setAside.test(statement) || settings.keeps(statement)) {
      return false;
    }
    Optional<String> beyond = Reach.beyondTheDatabase(statement);
    beyond.ifPresent(what -> remarks.passedOver(what, statement.place()));
    return beyond.isEmpty();
  }

  /** The driver ends a session whose text is not UTF-8, so the file is converted instead. */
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
    Optional<Excuse> excuse =
        Excuse.ofOpeningDrop(statement).filter(drop -> !hasCreated).or(() -> Excuse.of(statement));
    if (excuse.isEmpty()) {
      session.execute(statement.text());
    } else if (!session.attempt(statement.text(), excuse.get().covers())) {
      remarks.passedOver(excuse.get().what(), statement.place());
      if (statement.is(SCHEMA_WITH_OWNER)) {
        session.execute(withoutOwner(statement));
      }
    }
  }

  /** A schema without a name takes its owner's. */
  private static String withoutOwner(ScriptStatement schema) {
    List<String> tokens = schema.tokens();
    int authorization = tokens.size() - 2;
    boolean named = !schema.outline().matches("CREATE SCHEMA (IF NOT EXISTS )?AUTHORIZATION \\S+");
    return String.join(" ", tokens.subList(0, authorization))
        + (named ? "" : " " + tokens.get(authorization + 1));
  }

  private void warn(String warning) {
    running.ifPresent(
        place ->
            remarks.add(
                "The server warned: " + Text.brief(Text.withoutPasswords(warning), 200), place));
  }

  @Override
  public void close() throws SQLException {
    remarks.print();
    session.close();
  }
}
