package io.github.planfacts.sql.trial;

import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Works as the superuser that the test logged in as, though it may have taken a lesser role. */
final class LoginRole {
  // Our own queries are not to be planned with the statement's settings.
  private static final List<String> OWN =
      List.of(
          "role=none",
          "jit=off",
          "enable_seqscan=off",
          "enable_indexscan=on",
          "enable_nestloop=on",
          "plan_cache_mode=force_generic_plan");

  private LoginRole() {}

  @FunctionalInterface
  interface Change {
    void make() throws SQLException;
  }

  /** At a size, a change of the schema is only planned with, so the test's role need not own it. */
  static void runIfSized(Trial trial, Change change) throws SQLException {
    if (trial.sql().conditions().fakesSizes()) {
      run(trial.connection(), change);
    } else {
      change.make();
    }
  }

  static void run(Connection connection, Change change) throws SQLException {
    Map<String, String> own = SettingValues.pairs(OWN);
    Object names = own.keySet().toArray(String[]::new);
    String swap =
        "SELECT old, set_config(name, value, true) FROM unnest(?::text[], ?::text[]) AS own(name, value), current_setting(name) AS old";
    List<String> before = Jdbc.texts(connection, swap, names, own.values().toArray(String[]::new));
    change.make();
    Jdbc.texts(connection, swap, names, before.toArray(String[]::new));
  }
}
