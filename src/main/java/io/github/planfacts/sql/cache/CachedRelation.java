package io.github.planfacts.sql.cache;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.ownership.PageCache;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Moves the pages of a table or index, or of its partitions, into and out of the caches. Everything
 * is sent as SQL, so it works for a container as well as a local server.
 */
record CachedRelation(
    Connection connection, String name, Eviction eviction, List<String> parts, long pages) {
  private static final String PARTS = "FROM unnest(?::text[]::regclass[]) AS part";
  private static final String ITS_BUFFERS =
      """
      FROM %s.pg_buffercache
      WHERE reldatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relfilenode = ANY (ARRAY(SELECT pg_relation_filenode(part) %s))
      """;

  // A bulk load extends a file by up to 64 pages at once, and may leave the last of them unwritten.
  private static final String UNWRITTEN_PAGES =
      """
    SELECT count(*) %s,
      (SELECT setting::bigint FROM pg_settings WHERE name = 'segment_size') AS segment(pages),
      CAST(current_setting('block_size') AS bigint) AS block,
      generate_series(greatest(pg_relation_size(part) / block - 63, 0), pg_relation_size(part) / block - 1) AS page
    WHERE pg_read_binary_file(pg_relation_filepath(part) || coalesce('.' || nullif(page / pages, 0), ''), mod(page, pages) * block, 24)
      = decode(repeat('00', 24), 'hex')
    """
          .formatted(PARTS);

  static CachedRelation of(Connection connection, String name, Eviction eviction)
      throws SQLException {
    List<Catalog.Stored> parts = Catalog.storedParts(connection, name);
    return new CachedRelation(
        connection,
        name,
        eviction,
        parts.stream().map(Catalog.Stored::name).toList(),
        parts.stream().mapToLong(Catalog.Stored::presentPages).sum());
  }

  /** How many blocks the session accessed, and how many of those were not in shared buffers. */
  record Blocks(long accessed, long read) {
    Blocks since(Blocks earlier) {
      return new Blocks(accessed - earlier.accessed, read - earlier.read);
    }
  }

  /** Returns running totals, which are not reset while the transaction lasts. */
  Blocks blocks() throws SQLException {
    long accessed = sum("pg_stat_get_xact_blocks_fetched(part)");
    return new Blocks(accessed, accessed - sum("pg_stat_get_xact_blocks_hit(part)"));
  }

  /**
   * Counts the main fork's pages in shared buffers, minus any that the statement added. A warm
   * relation's are not counted.
   */
  long buffered() throws SQLException {
    if (eviction == Eviction.OFF) {
      return 0;
    }
    long added = sum("pg_relation_size(part) / current_setting('block_size')::int") - pages;
    return Math.max(0, number("SELECT count(*) " + itsBuffers() + "AND relforknumber = 0") - added);
  }

  /** The pages that the device has, and would have to deliver. Reading them warms the last few. */
  long writtenPages() throws SQLException {
    return eviction == Eviction.OS ? pages - number(UNWRITTEN_PAGES) : pages;
  }

  void loadIntoBuffers() throws SQLException {
    prewarm("buffer");
  }

  void evict() throws SQLException {
    if (eviction != Eviction.OFF) {
      number(
          "SELECT count(%s.pg_buffercache_evict(bufferid)) %s"
              .formatted(extension("pg_buffercache"), itsBuffers()));
    }
    if (eviction == Eviction.PG) {
      prewarm("read");
    } else if (eviction == Eviction.OS) {
      evictFromPageCache();
    }
  }

  private void evictFromPageCache() throws SQLException {
    ServerShell shell = ServerShell.of(connection).orElseThrow();
    // The server builds these paths from numbers, so no user text reaches the shell.
    for (String path :
        Jdbc.texts(connection, "SELECT pg_relation_filepath(part) " + PARTS, partsAsBind())) {
      ServerShell.Result dropped = PageCache.drop(shell, path);
      if (!dropped.succeeded()) {
        throw new SetupException(
            "Could not drop %s from the page cache, which takes GNU sync and dd on the server (BusyBox's will not do): %s"
                .formatted(name, Text.brief(dropped.output(), 200)));
      }
    }
  }

  private void prewarm(String mode) throws SQLException {
    // An index-only scan reads the visibility map too.
    number(
        """
        SELECT sum(%s.pg_prewarm(part, '%s', fork)) %s, unnest('{main,vm,fsm}'::text[]) AS fork
        WHERE fork = 'main' OR pg_relation_size(part, fork) > 0
        """
            .formatted(extension("pg_prewarm"), mode, PARTS));
  }

  /**
   * Returns the extension's schema, creating the extension if needed. The rollback after the
   * measured statement removes an extension that was created here.
   */
  private String extension(String extension) throws SQLException {
    try {
      Jdbc.execute(connection, "CREATE EXTENSION IF NOT EXISTS " + extension);
    } catch (SQLException e) {
      throw SetupErrors.of("Eviction needs " + extension + ", from PostgreSQL's contrib", e);
    }
    return Jdbc.text(
        connection,
        "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = ?",
        extension);
  }

  private String itsBuffers() throws SQLException {
    return ITS_BUFFERS.formatted(extension("pg_buffercache"), PARTS);
  }

  private Object partsAsBind() {
    return parts.toArray(String[]::new);
  }

  private long sum(String ofEachPart) throws SQLException {
    return number("SELECT sum(" + ofEachPart + ") " + PARTS);
  }

  private long number(String sql) throws SQLException {
    return Jdbc.number(connection, sql, partsAsBind());
  }
}
