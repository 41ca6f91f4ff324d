package io.github.planfacts.stories;

import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import javax.sql.DataSource;

/** The table of the mail on index-only scans: rows of three integers, vacuumed. */
record Integers(long rows) implements Dataset {
  static final String TAG = "index-only-scan-patch-mail";
  static final String SOURCE =
      "Matthias Dötsch, \"Perf: Specialize ExecIndexOnlyScan() like ExecSeqScan()\", pgsql-hackers, 14 October 2026";

  /** As in the mail. */
  Integers() {
    this(5_000_000);
  }

  /** A query up to this key, under the mail's settings. */
  static Sql indexOnly(String query, long lastKey) {
    return Sql.of(query.formatted(lastKey))
        .with("enable_seqscan", "off")
        .with("enable_bitmapscan", "off")
        .with("max_parallel_workers_per_gather", "0")
        .with("jit", "off");
  }

  @Override
  public void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      db.execute(
          "CREATE TABLE t AS SELECT g AS id, g AS a, g AS b FROM (SELECT generate_series(1, %s) g) numbers"
              .formatted(rows));
      db.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
      db.vacuum("t");
      db.execute("ANALYZE t");
    }
  }
}
