package io.github.planfacts.stories.small;

import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import javax.sql.DataSource;

/**
 * Two million orders, ten seconds apart, of 50,000 customers with 40 each. One order in twenty is
 * open. The note is in the C collation, so that a sort's memory and time are those of comparing
 * bytes. The table is analyzed, and never vacuumed.
 */
public final class Orders implements Dataset {
  public static final long ROWS = 2_000_000;
  public static final long PAGES = 24_692;

  @Override
  public void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      create(db, "orders", 1);
      // After the commit, so that this scan sets the hint bits once for all clones.
      db.execute("ALTER TABLE orders ADD PRIMARY KEY (id)");
      db.execute("ANALYZE orders");
    }
  }

  /** The same rows for any stride that is prime to their number; 1 stores them in order. */
  public static void create(PgSession db, String table, long stride) {
    create(db, "TABLE", table, stride);
  }

  /** The orders with no key and no WAL, for a story that changes them all and needs neither. */
  public static void createUnlogged(PgSession db) {
    create(db, "UNLOGGED TABLE", "orders", 1);
  }

  private static void create(PgSession db, String kind, String table, long stride) {
    db.execute("BEGIN");
    db.execute(
        "CREATE "
            + kind
            + " "
            + table
            + " (id bigint, customer_id int, status text, amount int, created_at timestamptz, note text COLLATE \"C\")"
            + " WITH (autovacuum_enabled = off)");
    db.execute(
        "INSERT INTO "
            + table
            + """

            SELECT g, g % 50000, CASE WHEN g % 20 = 0 THEN 'open' ELSE 'closed' END, g % 1000,
                   to_timestamp(1735689600 + 10 * g), md5(g::text)
            FROM (SELECT generate_series(0, ? - 1) * ? % ? + 1 AS g) AS numbers
            """,
        ROWS,
        stride,
        ROWS);
    db.execute("COMMIT");
  }
}
