package io.github.planfacts.stories.cold;

import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import javax.sql.DataSource;

/**
 * The mail's table: three indexed columns whose order follows the rows', hops between five places,
 * or is random. The mail gives neither its query nor its period, so both are ours.
 */
public record Patterns(long rows, int fillfactor) implements Dataset {
  public static final String TAG = "eviction-matrix-mail";
  public static final String SOURCE =
      "Tomas Vondra, \"Re: index prefetching\", pgsql-hackers, 15 February 2026";
  public static final String LEGEND =
      "Each cell names the server's io_method: under sync the session reads by itself, and under worker other processes read for it. Then comes the order in which the index scan visits the table: sequential follows the rows on disk, periodic hops in turn between five places, and random jumps anywhere.";
  public static final String TABLE = "patterns";
  public static final List<String> COLUMNS = List.of("sequential", "periodic", "random");

  @Override
  public void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      if (rows > 100_000) {
        DiskSpace.require(db, 7); // The template and a clone, on this server alone.
      }
      db.execute("BEGIN");
      db.execute(
          "CREATE TABLE patterns (id int, sequential int, periodic int, random int, payload text) WITH (fillfactor = %s)"
              .formatted(fillfactor));
      db.execute(
          """
          INSERT INTO patterns
          SELECT g, g, g % stream * 5 + g / stream, hashint8(g), repeat('x', 200)
          FROM (SELECT generate_series(0, ? - 1) AS g, ? / 5 AS stream) AS numbers
          """,
          rows, rows);
      for (String column : COLUMNS) {
        db.execute("CREATE INDEX patterns_%s ON patterns (%<s)".formatted(column));
      }
      db.execute("COMMIT");
      db.execute("VACUUM (FREEZE, ANALYZE) patterns");
      Scans.installEviction(db);
    }
  }

  /** Forces a plain Index Scan, in one process. */
  public static Sql plainScan(String query) {
    return Scans.plain(Sql.of(query))
        .with("max_parallel_workers_per_gather", "0")
        .with("jit", "off");
  }
}
