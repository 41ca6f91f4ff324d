package io.github.planfacts.stories.cold;

import static io.github.planfacts.stories.cold.Keys.SIZE;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.Work;

/** The ways to force a scan's plan and its cache state, and its counters. */
public final class Scans {
  /** A tenth of the keys. The offset discards every row, so that no time goes on receiving them. */
  public static final Sql RANGE =
      withWarmIndex(
          "t_randomized",
          "SELECT * FROM t_randomized WHERE a BETWEEN %s AND %s ORDER BY a OFFSET %s"
              .formatted(SIZE.low(), SIZE.high(), SIZE.rows()));

  /** The same range by a plain scan, with each row joined to eight numbers that need no reads. */
  public static final Sql JOIN =
      plain(
              withWarmIndex(
                  "t_randomized",
                  "SELECT count(*) FROM t_randomized LEFT JOIN generate_series(1, 8) n ON length(b) >= n WHERE a BETWEEN %s AND %s"
                      .formatted(SIZE.low(), SIZE.high())))
          .named("join");

  private Scans() {}

  /** Otherwise every sample creates these extensions, and rolls them back. */
  static void installEviction(PgSession db) {
    db.execute("CREATE EXTENSION pg_buffercache; CREATE EXTENSION pg_prewarm");
  }

  /** The table's index is always warm, so that every read is of the table. */
  public static Sql withWarmIndex(String table, String query) {
    return Sql.of(query).evicting(Keys.indexOf(table), Eviction.OFF);
  }

  public static Sql coldAndPlain(String table, String query) {
    return plain(withWarmIndex(table, query)).evicting(table, Eviction.OS);
  }

  public static Sql plain(Sql sql) {
    return sql.with("enable_bitmapscan", "off").with("enable_seqscan", "off");
  }

  public static Sql bitmap(Sql sql) {
    return sql.with("enable_indexscan", "off").with("enable_seqscan", "off");
  }

  public static Sql cold(Sql sql) {
    return sql.evicting(Keys.RANDOMIZED, Eviction.OS);
  }

  /** A counter of the node that reads the table. */
  public static double counter(Plan plan, String key) {
    return scan(plan)
        .number(key)
        .orElseThrow(() -> new AssertionError("The scan has no '" + key + "' in\n" + plan));
  }

  public static double blocksRead(Plan plan) {
    return counter(plan, "Shared Read Blocks");
  }

  /** By pg_stat_io. It is rounded to one decimal, since that counts the catalogs' reads too. */
  public static double blocksARead(PgSession db, Sql sql) {
    String table = scan(db.explain(sql)).relation().orElseThrow();
    Work work = db.work(() -> db.rows(sql));
    return Math.round(10.0 * (double) work.blocksRead(table) / (double) work.readOperations())
        / 10.0;
  }

  public static PlanNode scan(Plan plan) {
    return plan.nodes().stream()
        .filter(node -> node.relation().isPresent())
        .findFirst()
        .orElseThrow();
  }
}
