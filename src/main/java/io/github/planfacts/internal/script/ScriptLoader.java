package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Text;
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

/** Runs scripts' statements in one database. Closing it tells what it passed over. */
public final class ScriptLoader implements AutoCloseable {
  private static final Pattern SCHEMA_WITH_OWNER =
      Pattern.compile("CREATE SCHEMA (IF NOT EXISTS )?(\\S+ )?AUTHORIZATION \\S+");

  private final DataSource source;
  private final Remarks remarks;
  private final Predicate<ScriptStatement> setAside;
  private final ScriptDatabase database = new ScriptDatabase();
  private ScriptSession session;
  private Optional<Place> running = Optional.empty();

  /** The caller sees each statement first, and those that it sets aside are not run. */
  public ScriptLoader(DataSource source, Remarks remarks, Predicate<ScriptStatement> setAside)
      throws SQLException {
    this.source = source;
    this.remarks = remarks;
    this.setAside = setAside;
    this.session = new ScriptSession(source, this::warn);
  }

  /** Each file has a session of its own, since a dump leaves its search path empty. */
  public void load(List<Path> files) throws SQLException {
    files.forEach(Packaging::requireFile);
    for (Path path : files) {
      if (running.isPresent()) {
        renewSession();
      }
      try (ScriptFile file = new ScriptFile(path)) {
        new ScriptReader(this, remarks).read(file);
        requireCommitted(file.place());
      }
    }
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
    session.close();
    session = new ScriptSession(source, this::warn);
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
      Optional<String> setting = Rules.setting(statement);
      if (setting.isPresent()) {
        set(setting.get(), statement, file);
        return;
      }
      database.fill(statement);
      if (statement.outline().startsWith("VACUUM")) {
        session.flush();
      }
      if (statement.isFollowedByRows()) {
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

  private boolean admits(ScriptStatement statement) throws SQLException {
    running = Optional.of(statement.place());
    Rules.refuseShell(statement);
    database.notice(statement);
    if (setAside.test(statement) || database.takesSetting(statement, session)) {
      return false;
    }
    Optional<String> beyond = Rules.beyondTheDatabase(statement);
    beyond.ifPresent(what -> remarks.passedOver(what, statement.place()));
    return beyond.isEmpty();
  }

  /** The driver ends a session whose text is not UTF-8, or whose dates are not written as ISO's. */
  private void set(String setting, ScriptStatement statement, ScriptFile file) throws SQLException {
    if (setting.equals("client_encoding") || setting.equals("names")) {
      String value = statement.tokens().get(statement.tokens().size() - 1);
      file.useEncoding(
          statement.outline().startsWith("RESET")
              ? "UTF8"
              : value.replaceFirst("(?s)\\([^,]*,([^,]*),.*", "$1").replaceAll("['\"\\s]", ""));
    } else if (setting.equals("datestyle")) {
      // The order of day and month, which is all that matters to input, stays as it was set.
      session.execute(statement.text(), "SET DateStyle = ISO");
    } else {
      execute(statement);
    }
  }

  private void execute(ScriptStatement statement) throws SQLException {
    Optional<Rules.Excuse> excuse = Rules.excuse(statement);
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
