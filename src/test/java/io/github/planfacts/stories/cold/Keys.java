package io.github.planfacts.stories.cold;

import io.github.planfacts.Settings;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import javax.sql.DataSource;

/**
 * The talk's tables: 32 rows for each key, 21 to a page. {@code t_randomized} keeps a key's rows
 * together and shuffles the keys; {@code t} is in key order.
 */
public final class Keys implements Dataset {
  public static final String RANDOMIZED = "t_randomized";
  public static final String ORDERED = "t";
  public static final String INDEX = indexOf(RANDOMIZED);

  /**
   * A table's size, the range that is read, and what reading it takes on {@code t_randomized}.
   *
   * @param reads the operations that a bitmap scan combines the blocks into
   */
  public record Size(
      long keys, long low, long high, long blocks, long reads, long plainBuffers, long sortKb) {
    public long rows() {
      return (high - low + 1) * 32;
    }
  }

  public static final Size SIZE =
      Settings.isFullScale()
          ? new Size(312_500, 16_336, 49_103, 77_813, 28_123, 83_895, 114_689)
          : new Size(10_000, 513, 1_536, 2_424, 865, 2_628, 3_585);

  @Override
  public void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      if (Settings.isFullScale()) {
        DiskSpace.require(db, 13); // The template, a clone, and the ordered table in that clone.
      }
      create(db, RANDOMIZED, "hashint8(a), a");
      Scans.installEviction(db);
    }
  }

  /** At full scale, the range has to fit in shared buffers. */
  public static ServerSpec withBuffers(ServerSpec spec) {
    return Settings.isFullScale() ? spec.with("shared_buffers", "2GB") : spec;
  }

  /** Creates the ordered table, unless an earlier story has. */
  public static void createOrdered(PgSession db) {
    if (db.number("SELECT count(to_regclass(?))", ORDERED) == 0) {
      create(db, ORDERED, "a");
    }
  }

  public static String indexOf(String table) {
    return table + "_a";
  }

  private static void create(PgSession db, String table, String order) {
    db.execute("BEGIN");
    db.execute("CREATE TABLE " + table + " (a bigint, b text) WITH (fillfactor = 20)");
    db.execute(
        """
        INSERT INTO %s
        SELECT a, b FROM (
          SELECT a, md5(a::text) AS b, generate_series(1, 32)
          FROM (SELECT a FROM generate_series(1, ?) a ORDER BY %s) AS keys) AS copies
        """
            .formatted(table, order),
        SIZE.keys());
    db.execute(
        "CREATE INDEX %s ON %s (a) WITH (deduplicate_items = off)"
            .formatted(indexOf(table), table));
    db.execute("COMMIT");
    db.execute("VACUUM (FREEZE, ANALYZE) " + table);
  }
}
