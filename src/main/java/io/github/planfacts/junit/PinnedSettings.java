package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.opentest4j.TestAbortedException;

/** A story's session settings, for a role that may not set them all. */
final class PinnedSettings {
  private static final String INSUFFICIENT_PRIVILEGE = "42501";

  private PinnedSettings() {}

  /** Leaves out a forbidden setting that only adds to the evidence; any other skips the story. */
  static Map<String, String> permitted(Map<String, String> pinned, Database database) {
    Map<String, String> permitted = new LinkedHashMap<>();
    try (PgSession db = PgSession.open(database.dataSource())) {
      pinned.forEach(
          (name, value) -> {
            String lack =
                "This role may not set %s (GRANT SET ON PARAMETER %<s allows it from 15 on)"
                    .formatted(name);
            if (maySet(db, name, value)) {
              permitted.put(name, value);
            } else if (name.startsWith("track_")) {
              Progress.say(lack + ", so the story runs without it");
            } else {
              throw new TestAbortedException(lack + ", and the story needs it.");
            }
          });
    }
    return permitted;
  }

  private static boolean maySet(PgSession db, String name, String value) {
    try {
      db.rows(Sql.of("SELECT").with(name, value));
      return true;
    } catch (SetupException e) {
      if (e.getCause() instanceof SQLException cause
          && INSUFFICIENT_PRIVILEGE.equals(cause.getSQLState())) {
        return false;
      }
      throw e;
    }
  }
}
