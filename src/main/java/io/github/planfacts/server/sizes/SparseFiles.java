package io.github.planfacts.server.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Quoting;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Makes relation files long without using disk space. The planner takes a table's size from the
 * length of its files, and a hole in a sparse file reads as a valid empty page.
 *
 * <p>The steps are gathered and then sent in one piece, which takes a superuser. Paths are relative
 * to the data directory.
 */
public final class SparseFiles {
  /** The first pages of an empty index, by its kind or height and the server's format. */
  private static final Map<List<Object>, byte[]> FIRST_PAGES = new ConcurrentHashMap<>();

  private static final int FILES_PER_COMMAND = 500;
  private static final String SHELL_FAILED = "38000";

  /** Shorter files do no harm on a disk that writes their holes out. */
  private static final long HARMLESS_BYTES = 1L << 32;

  private static final String FORMAT =
      """
      SELECT bytes, pg_size_bytes(current_setting('segment_size')) / bytes, current_setting('data_checksums') <> 'off'
      FROM CAST(current_setting('block_size') AS int) AS bytes
      """;

  /** A rollback leaves the files, and nothing else. */
  private static final String WRITE =
      "SELECT set_config('planfacts.object', lo_from_bytea(0, ?)::text, true);"
          + " SELECT lo_export(current_setting('planfacts.object')::oid, path) FROM unnest(?::text[]) AS path";

  private static final String REQUIRE_HOLES =
      "truncate -s 16777216 %1$s; set -- $(du -k %1$s); truncate -s 0 %1$s; [ $1 -lt 1000 ];";

  private static final String CHECKSUM =
      """
      CREATE FUNCTION pg_temp.planfacts_checksum(bytea, bigint) RETURNS smallint
      AS '$libdir/pageinspect', 'page_checksum_1_9' LANGUAGE c STRICT
      """;
  private static final String WITH_CHECKSUMS =
      """
      SELECT string_agg(set_byte(set_byte(page, 8, sum & 255), 9, sum >> 8 & 255), '' ORDER BY n)
      FROM unnest(?::bytea[]) WITH ORDINALITY AS pages(page, n),
        LATERAL (SELECT pg_temp.planfacts_checksum(page, n - 1)::int OFFSET 0) AS checked(sum)
      """;
  private static final String NO_SUCH_FILE = "58P01";

  private final BaseConnection connection;
  private final Format format;
  private final List<String> statements = new ArrayList<>();
  private final List<Object> binds = new ArrayList<>();
  private final List<String> script = new ArrayList<>();

  private record Format(int pageBytes, long segmentPages, boolean hasChecksums) {}

  public SparseFiles(BaseConnection connection) throws SQLException {
    this.connection = connection;
    this.format = Records.one(connection, Format.class, FORMAT);
  }

  /** Gives each of these files this content. That comes before all shell commands. */
  public void write(byte[] content, List<String> paths) {
    statements.add(WRITE);
    binds.addAll(List.of(content, paths.toArray(String[]::new)));
  }

  /** Adds a shell command that ends in ; or &amp;. It must hold no user text and no backslash. */
  public void run(String command) {
    script.add(command);
  }

  /**
   * Gives each path the start and the length of its file. Returns false if the starts were left
   * out, because the server needs checksums and lacks the module pageinspect, which computes them.
   *
   * @param probe a path at which to try whether the disk has sparse files; it may be left empty
   */
  public boolean add(Map<String, SparseFile> files, String probe) throws SQLException {
    if (files.values().stream().mapToLong(SparseFile::pages).sum() * format.pageBytes()
        > HARMLESS_BYTES) {
      run(REQUIRE_HOLES.formatted(probe));
    }
    long segmentPages = format.segmentPages();
    Map<Integer, List<String>> pathsByStart = new TreeMap<>();
    Map<Long, List<String>> segmentsByPages = new TreeMap<>();
    files.forEach(
        (path, file) -> {
          if (!path.matches("[\\w/]+")) {
            throw new IllegalStateException("Not a relation's path: " + path);
          }
          if (file.copies().isEmpty()) {
            pathsByStart.computeIfAbsent(file.start(), any -> new ArrayList<>()).add(path);
          } else {
            write(HexFormat.of().parseHex(file.copies()), List.of(path));
          }
          for (long segment = 0; segment == 0 || segment * segmentPages < file.pages(); segment++) {
            long pages = Math.min(file.pages() - segment * segmentPages, segmentPages);
            segmentsByPages
                .computeIfAbsent(pages, any -> new ArrayList<>())
                .add(segment == 0 ? path : path + "." + segment);
          }
        });
    segmentsByPages.forEach(this::resize);
    pathsByStart.remove(0);
    for (Map.Entry<Integer, List<String>> paths : pathsByStart.entrySet()) {
      Optional<byte[]> start = start(paths.getKey());
      if (start.isEmpty()) {
        return false;
      }
      write(start.get(), paths.getValue());
    }
    return true;
  }

  /** Sends the steps. The transaction must be rolled back later, since they leave large objects. */
  public void send() throws SQLException {
    statements.add(
        "COPY (SELECT %s) TO PROGRAM 'exec sh -e'"
            .formatted(Quoting.literal(String.join(" ", script))));
    try {
      Jdbc.texts(connection, String.join(";\n", statements), binds.toArray());
    } catch (SQLException e) {
      if (!SHELL_FAILED.equals(e.getSQLState())) {
        throw e;
      }
      throw new SetupException(
          "Could not make the files that give the tables their size. The server's machine needs sh, truncate, du, and a disk with sparse files and one free inode for each gigabyte. For an embedded server, -Dplanfacts.workDir=DIR chooses the disk.",
          e);
    }
  }

  private void resize(long pages, List<String> paths) {
    for (int from = 0; from < paths.size(); from += FILES_PER_COMMAND) {
      List<String> some = paths.subList(from, Math.min(paths.size(), from + FILES_PER_COMMAND));
      run("truncate -s %s %s;".formatted(pages * format.pageBytes(), String.join(" ", some)));
    }
  }

  private Optional<byte[]> start(int start) throws SQLException {
    List<Object> kind = List.of(start, format);
    if (!FIRST_PAGES.containsKey(kind)) {
      byte[][] pages = SparseFile.firstPages(start, format.pageBytes());
      (format.hasChecksums() ? withChecksums(pages) : Optional.of(joined(pages)))
          .ifPresent(bytes -> FIRST_PAGES.put(kind, bytes));
    }
    return Optional.ofNullable(FIRST_PAGES.get(kind));
  }

  private byte[] joined(byte[][] pages) {
    ByteBuffer file = ByteBuffer.allocate(pages.length * format.pageBytes());
    Stream.of(pages).forEach(file::put);
    return file.array();
  }

  private Optional<byte[]> withChecksums(byte[][] pages) throws SQLException {
    try {
      return Subtransaction.run(
          connection,
          () -> {
            Jdbc.execute(connection, CHECKSUM);
            return Jdbc.list(connection, row -> row.getBytes(1), WITH_CHECKSUMS, (Object) pages)
                .stream()
                .findFirst();
          });
    } catch (SQLException e) {
      if (!NO_SUCH_FILE.equals(e.getSQLState())) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
