package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Quoting;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** Someone else's server, which its owner has marked as fit for tests. */
final class ExternalHost {
  static final String MARKER = "planfacts may create and drop its own databases on this server";

  private ExternalHost() {}

  static Host open(
      Endpoint endpoint, Map<String, String> startUpSettings, Configuration configuration) {
    if (!startUpSettings.isEmpty()) {
      throw new SetupException(
          "Setting %s takes a restart, and an external server is never restarted. Use -Dplanfacts.server=embedded."
              .formatted(startUpSettings.keySet()));
    }
    try (Connection connection = endpoint.connect(Map.of(), configuration)) {
      requireMarker(connection, endpoint);
      requireCreateDb(connection, endpoint);
      return new Host(
          "external", endpoint, Map.of("address", endpoint.toString()), Optional.empty());
    } catch (SQLException e) {
      throw SetupErrors.of("Could not check " + endpoint, e);
    }
  }

  // The marker is a database comment, because a plain dump and restore does not carry that to
  // another server.
  private static void requireMarker(Connection connection, Endpoint endpoint) throws SQLException {
    String comment =
        Jdbc.text(
            connection,
            "SELECT coalesce(shobj_description(oid, 'pg_database'), '')"
                + " FROM pg_database WHERE datname = current_database()");
    if (!comment.contains(MARKER)) {
      String marked = comment.isEmpty() ? MARKER : comment + "; " + MARKER;
      throw new SetupException(
          "Refusing to seed %s: it has no planfacts marker. If this server may take gigabytes of test data, run there:\n  COMMENT ON DATABASE %s IS %s;"
              .formatted(
                  endpoint,
                  Quoting.identifier(connection.getCatalog()),
                  Jdbc.text(connection, "SELECT quote_literal(?)", marked)));
    }
  }

  private static void requireCreateDb(Connection connection, Endpoint endpoint)
      throws SQLException {
    String mayCreate = "SELECT rolcreatedb OR rolsuper FROM pg_roles WHERE rolname = current_user";
    if (!Jdbc.isTrue(connection, mayCreate)) {
      throw new SetupException(
          "%s may not create databases, and planfacts works only in its own. Run there:\n  ALTER ROLE %s CREATEDB;"
              .formatted(
                  endpoint, Quoting.identifier(Jdbc.text(connection, "SELECT current_user"))));
    }
  }
}
