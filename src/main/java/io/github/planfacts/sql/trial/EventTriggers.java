package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.SQLException;

/**
 * Keeps a trial's changes of the schema from setting off the user's event triggers, since a
 * rollback does not undo all that they may do. That takes a superuser's login.
 */
final class EventTriggers {
  // The setting, from 17 on, takes no lock. Before that only the catalog stops every trigger.
  private static final String MUTING =
      """
      SELECT CASE WHEN current_setting('event_triggers', true) = 'on' THEN 'SET LOCAL event_triggers = off'
        ELSE 'UPDATE pg_catalog.pg_event_trigger SET evtenabled = ''D'' WHERE evtenabled <> ''D''' END
      WHERE current_setting('event_triggers', true) IS DISTINCT FROM 'off'
        AND EXISTS (SELECT FROM pg_catalog.pg_event_trigger WHERE evtenabled <> 'D')
        AND (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = session_user)
      """;

  private EventTriggers() {}

  /** They stay off until the trial's rollback. */
  static void mute(Trial trial) throws SQLException {
    for (String muting : Jdbc.texts(trial.connection(), MUTING)) {
      LoginRole.run(trial.connection(), () -> trial.change(muting));
    }
  }
}
