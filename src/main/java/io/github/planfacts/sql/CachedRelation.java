package io.github.planfacts.sql;

import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The files of a table or index, or of its partitions, and the means to move them between caches.
 * All is done in SQL, which reaches a container's files as well as a local server's.
 */
final class CachedRelation {
  private static final String PARTS = "FROM unnest(?::text[]::regclass[]) AS part";
  private static final String ITS_BUFFERS =
      """
      FROM %s.pg_buffercache
      WHERE reldatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relfilenode = ANY (ARRAY(SELECT pg_relation_filenode(part) %s))
      """;

  // Every segment and fork. The kernel keeps a dirty page, so each is written out first.
  private static final String DROP_FROM_PAGE_CACHE =
      "for f in %s %<s[._]*; do test ! -e $f || { sync $f && dd if=$f iflag=nocache count=0 status=none; } || exit 1; done";

  private final Connection connection;
  private final String name;
  private final Eviction eviction;
  private final String[] parts;
  private final String itsBuffers;
  private final long pages;

  CachedRelation(Connection connection, String name, Eviction eviction) throws SQLException {
    this.connection = connection;
    this.name = name;
    this.eviction = eviction;
    this.parts =
        Catalog.storedParts(connection, name).stream()
            .map(Catalog.Stored::name)
            .toArray(String[]::new);
    this.itsBuffers = ITS_BUFFERS.formatted(extension("pg_buffercache"), PARTS);
    this.pages = sum("pg_relation_size(part) / current_setting('block_size')::int");
  }

  /** Blocks of this relation that the session asked for, and those that were not in a buffer. */
  record Blocks(long accessed, long read) {
    Blocks since(Blocks earlier) {
      return new Blocks(accessed - earlier.accessed, read - earlier.read);
    }
  }

  String name() {
    return name;
  }

  Eviction eviction() {
    return eviction;
  }

  List<String> parts() {
    return List.of(parts);
  }

  long pages() {
    return pages;
  }

  /** A running total, which stays whole for as long as the transaction lasts. */
  Blocks blocks() throws SQLException {
    long accessed = sum("pg_stat_get_xact_blocks_fetched(part)");
    return new Blocks(accessed, accessed - sum("pg_stat_get_xact_blocks_hit(part)"));
  }

  /** The pages of the main fork that are in shared buffers, less any that the statement added. */
  long buffered() throws SQLException {
    long added = sum("pg_relation_size(part) / current_setting('block_size')::int") - pages;
    return Math.max(0, number("SELECT count(*) " + itsBuffers + "AND relforknumber = 0") - added);
  }

  void loadIntoBuffers() throws SQLException {
    prewarm("buffer");
  }

  void loadIntoPageCache() throws SQLException {
    prewarm("read");
  }

  void evictFromBuffers() throws SQLException {
    number(
        "SELECT count(%s.pg_buffercache_evict(bufferid)) %s"
            .formatted(extension("pg_buffercache"), itsBuffers));
  }

  void evictFromPageCache() throws SQLException {
    // A path is made of the server's own numbers, so the shell sees no text of a user's.
    for (String path :
        Jdbc.texts(connection, "SELECT pg_relation_filepath(part) " + PARTS, (Object) parts)) {
      String program = Text.literal(DROP_FROM_PAGE_CACHE.formatted(path));
      try {
        Jdbc.execute(connection, "COPY (SELECT WHERE false) TO PROGRAM " + program);
      } catch (SQLException e) {
        throw Faults.of(
            "Could not drop "
                + name
                + " from the page cache, which takes GNU sync and dd on the server (BusyBox's will not do)",
            e);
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

  /** The extension's schema. If it has to be created, the statement's rollback removes it. */
  private String extension(String extension) throws SQLException {
    try {
      Jdbc.execute(connection, "CREATE EXTENSION IF NOT EXISTS " + extension);
    } catch (SQLException e) {
      throw Faults.of("Eviction needs " + extension + ", from PostgreSQL's contrib", e);
    }
    return Jdbc.text(
        connection,
        "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = ?",
        extension);
  }

  private long sum(String ofEachPart) throws SQLException {
    return number("SELECT sum(" + ofEachPart + ") " + PARTS);
  }

  private long number(String sql) throws SQLException {
    return Jdbc.number(connection, sql, (Object) parts);
  }
}
