package io.github.planfacts.sql.capture;

import io.github.planfacts.server.standin.StandIn;
import io.github.planfacts.sql.explain.AutoExplain;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.postgresql.core.BaseConnection;

/** Remembers the connections that have loaded auto_explain, and the settings that each needs. */
final class AutoExplainSessions {
  private static final int FIRST_VERSION_TO_LOG_BINDS = 16;

  private final Map<BaseConnection, Map<String, String>> loaded =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** The settings that turn it on. They are empty where it cannot be loaded. */
  Optional<Map<String, String>> settingsFor(BaseConnection connection) throws SQLException {
    if (!loaded.containsKey(connection) && AutoExplain.load(connection)) {
      Map<String, String> own =
          new HashMap<>(Map.of("log_nested_statements", "on", "log_timing", "off"));
      if (StandIn.isOne(connection)) { // Counters of a database without rows would pass any budget.
        own.putAll(Map.of("log_analyze", "off", "log_buffers", "off"));
      }
      // Without their binds, the plans of a foreign key's checks are all alike and are kept once.
      if (connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_TO_LOG_BINDS) {
        own.put("log_parameter_max_length", "0");
      }
      loaded.put(connection, AutoExplain.settings(own));
    }
    return Optional.ofNullable(loaded.get(connection));
  }
}
