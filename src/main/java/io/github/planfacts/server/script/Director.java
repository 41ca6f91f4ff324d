package io.github.planfacts.server.script;

import java.sql.SQLException;

/** Follows a script while it runs, and may run some of its statements in a way of its own. */
public interface Director {
  /** Leaves everything to the loader. */
  Director NONE = new Director() {};

  /** Hears a comment, unless it is in a branch that is not taken. */
  default void onComment(ScriptComment comment) {}

  /** Hears of a statement that the loader runs or skips, and the director did not run. */
  default void onOtherStatement(ScriptStatement statement) {}

  /** Hears of a session before its first statement. */
  default void onSession(ScriptSession session) throws SQLException {}

  /** The name of the session for the next statement. */
  default String sessionName() {
    return "main";
  }

  /** Is offered a statement whose result the script does not need, and tells whether it ran it. */
  default boolean run(ScriptStatement statement, ScriptSessions sessions) throws SQLException {
    return false;
  }
}
