package io.github.planfacts.sql.cache;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The bytes that Linux has read from storage for this session and for the I/O workers, by process
 * id. The map is empty if the server's system does not report them.
 */
record DeviceReads(Map<Long, Long> bytesByProcess) {
  private static final String READERS =
      """
      SELECT pid, bytes::bigint
      FROM pg_stat_activity,
        substring(pg_read_file('/proc/' || pid || '/io', 0, 4096, true) FROM 'read_bytes: ([0-9]+)') AS bytes
      WHERE (pid = pg_backend_pid() OR backend_type = 'io worker') AND bytes IS NOT NULL
      """;

  static DeviceReads now(Connection connection) throws SQLException {
    // Workers start and stop, but a transaction keeps seeing its first snapshot of
    // pg_stat_activity.
    Jdbc.execute(connection, "SELECT pg_stat_clear_snapshot()");
    return new DeviceReads(
        Jdbc.list(connection, row -> Map.entry(row.getLong(1), row.getLong(2)), READERS).stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  boolean areCounted() {
    return !bytesByProcess.isEmpty();
  }

  long bytesSince(DeviceReads earlier) {
    return bytesByProcess.entrySet().stream()
        .mapToLong(now -> now.getValue() - earlier.bytesByProcess.getOrDefault(now.getKey(), 0L))
        .sum();
  }
}
