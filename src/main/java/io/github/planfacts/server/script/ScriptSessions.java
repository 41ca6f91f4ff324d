package io.github.planfacts.server.script;

import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** The connections of a script, by name. Each is opened when it is first asked for. */
public final class ScriptSessions implements AutoCloseable {
  private final DataSource source;
  private final Director director;
  private final Consumer<String> warnings;
  private final Map<String, ScriptSession> open = new LinkedHashMap<>();

  ScriptSessions(DataSource source, Director director, Consumer<String> warnings) {
    this.source = source;
    this.director = director;
    this.warnings = warnings;
  }

  public ScriptSession named(String name) {
    ScriptSession session = open.get(name);
    try {
      if (session == null) {
        session = new ScriptSession(source, director.equals(Director.NONE), warnings);
        open.put(name, session);
        director.onSession(session);
      }
      return session;
    } catch (SQLException e) {
      throw SetupErrors.of("Could not open a session for a script", e);
    }
  }

  void end(String name) throws SQLException {
    ScriptSession session = open.remove(name);
    if (session != null) {
      session.close();
    }
  }

  @Override
  public void close() throws SQLException {
    if (!open.isEmpty()) {
      ScriptSession first = open.remove(open.keySet().iterator().next());
      try (this;
          first) {
        // Closes the others too, whatever this one throws.
      }
    }
  }
}
