package io.github.planfacts.measure;

import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.Optional;

/** Checks whether storage is slow enough for a claim about cold reads to be testable. */
final class StorageProbe {
  /** How many times slower than the page cache the device must be for a cold claim to be broken. */
  private static final double COLD_PENALTY = 2;

  private static final int FEWEST_PAGES = 100;
  private static final int MOST_PAGES = 500;
  private static final String LARGEST_TABLE =
      """
      SELECT oid::regclass::text FROM pg_class, coalesce(to_regclass(quote_ident(?)), to_regclass(?)) AS named
      WHERE relkind IN ('r', 'm') AND (oid = named OR oid IN (SELECT relid FROM pg_partition_tree(named)))
      ORDER BY pg_relation_size(oid) DESC LIMIT 1
      """;

  // Reads backwards, so that the kernel does not read ahead.
  private static final String PAGE_BY_PAGE =
      """
      SELECT count(*) FROM generate_series(?, 0, -1) AS page,
        LATERAL (SELECT FROM %s WHERE ctid = ('(' || page || ',1)')::tid OFFSET 0) AS first_row
      """;

  private StorageProbe() {}

  /**
   * Returns whether cold reads are barely slower than cached ones. Returns false if that cannot be
   * measured, because no table is cold or none is large enough.
   */
  static boolean lacksColdPenalty(PgSession db, Sql sql) {
    return sql.conditions().evictions().entrySet().stream()
        .filter(state -> state.getValue() == Eviction.OS)
        .flatMap(state -> db.rows(Sql.of(LARGEST_TABLE, state.getKey(), state.getKey())).stream())
        .map(row -> String.valueOf(row.get(0)))
        .filter(table -> db.pages(table) >= FEWEST_PAGES)
        .limit(1)
        .anyMatch(table -> penalty(db, table) < COLD_PENALTY);
  }

  static double penalty(PgSession db, String quotedTable) {
    Sql reads =
        Sql.of(PAGE_BY_PAGE.formatted(quotedTable), Math.min(db.pages(quotedTable), MOST_PAGES) - 1)
            .with("enable_seqscan", "off")
            .with("enable_tidscan", "on")
            .with("jit", "off");
    List<Variant> pair =
        List.of(
            Variant.of(db, reads.evicting(quotedTable, Eviction.PG).named("cached")),
            Variant.of(db, reads.evicting(quotedTable, Eviction.OS).named("cold")));
    return new Timing(new Rounds("", pair, Optional.empty())).compare("cached", "cold").estimate();
  }
}
