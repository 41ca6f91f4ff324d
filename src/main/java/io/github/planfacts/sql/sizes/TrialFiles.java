package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.report.run.JvmState;
import io.github.planfacts.server.sizes.BtreeSkeleton;
import io.github.planfacts.server.sizes.GinSkeleton;
import io.github.planfacts.server.sizes.SparseFiles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;

/**
 * Sparse files that stand for large tables and indexes during one trial. They belong to no
 * relation, so the real files are never touched.
 *
 * <p>They are removed when the trial ends. If the session's process dies first, a watcher in the
 * server's shell removes them. If that dies too, the next trial does.
 */
public final class TrialFiles implements AutoCloseable {
  /** The tablespace of the folder global, where they do not count towards any database's size. */
  public static final int TABLESPACE = 1664;

  /** The first five digits of a file's number are those of its trial. */
  private static final int FIRST_BLOCK = 40_000;

  private static final int BLOCKS = 2_900;
  private static final int PER_BLOCK = 100_000;

  /** A prime, so that lengths spread over it. */
  private static final int MOST_FILES = 9_973;

  private static final int MOST_LEVELS = 8;
  private static final int GIN = 9;
  private static final Pattern MARK = Pattern.compile("planfacts_(\\d{5})_(\\d+)_(\\d+)_\\d+");

  private static final String STATE =
      """
      SELECT pg_backend_pid(), current_setting('block_size')::int, pg_size_bytes(current_setting('segment_size')),
        ARRAY(SELECT name FROM pg_ls_dir('global') AS name WHERE name ~ '^(planfacts_|4[0-9]{9}$)'),
        ARRAY(SELECT pg_stat_get_backend_pid(id) FROM pg_stat_get_backend_idset() AS id),
        extract(epoch FROM pg_postmaster_start_time())::bigint, pg_stat_clear_snapshot()
      """;

  // The watcher must not die of a signal: where the server is process 1, it would take that for a
  // crash.
  private static final String WATCH =
      "(trap '' HUP INT QUIT TERM; while [ -e %1$s ] && kill -0 %2$s; do sleep 1; done; [ ! -e %1$s ] || %3$s; exit 0) </dev/null >/dev/null 2>&1 &";
  private static final String REQUIRE_HOLES =
      "truncate -s 16777216 %1$s; set -- $(du -k %1$s); [ $1 -lt 1000 ]";

  private final BaseConnection connection;
  private final State state;
  private final int block;
  private final String mark;
  private final Map<Integer, File> bySerial = new HashMap<>();
  private boolean made;

  /**
   * A file's length, and a digit for its first pages: 0 for blank ones, the levels of a B-tree, or
   * 9 for a GIN index.
   */
  public record File(long pages, int start) {
    public static File blank(long pages) {
      return new File(pages, 0);
    }

    public static File btree(long pages, int height) {
      return new File(Math.max(pages, height + 2), Math.min(MOST_LEVELS, height + 1));
    }

    public static File gin(long pages) {
      return new File(Math.max(pages, 2), GIN);
    }
  }

  private record State(
      int pid,
      int pageBytes,
      long segmentBytes,
      List<String> names,
      List<Integer> pids,
      long started) {}

  /** It takes a superuser. */
  public TrialFiles(BaseConnection connection) throws SQLException {
    this.connection = connection;
    this.state =
        Jdbc.list(
                connection,
                row ->
                    new State(
                        row.getInt(1),
                        row.getInt(2),
                        row.getLong(3),
                        List.of((String[]) row.getArray(4).getArray()),
                        Arrays.asList((Integer[]) row.getArray(5).getArray()),
                        row.getLong(6)),
                STATE)
            .get(0);
    this.block =
        new Random()
            .ints(FIRST_BLOCK, FIRST_BLOCK + BLOCKS)
            .limit(BLOCKS)
            .filter(
                next ->
                    state.names().stream()
                        .noneMatch(
                            name ->
                                name.replace("planfacts_", "").startsWith(String.valueOf(next))))
            .findFirst()
            .orElseThrow();
    this.mark =
        "planfacts_%s_%s_%s_%s"
            .formatted(block, state.pid(), state.started(), System.nanoTime() >>> 1);
  }

  public int pageBytes() {
    return state.pageBytes();
  }

  /**
   * The number of a file like this. Its last digits follow from its length and its content, since
   * the server may still have pages or a descriptor of an earlier trial's file with that number.
   */
  public long numberOf(File file) {
    if (bySerial.size() == MOST_FILES || file.pages() > Integer.MAX_VALUE) {
      throw new SetupException(
          "A statement can be planned with 9,972 different sizes of tables and indexes, each of up to 16 TB. This one has more. Name fewer partitions in it, or grow its tables less.");
    }
    int serial = (int) (file.pages() % MOST_FILES);
    while (!bySerial.computeIfAbsent(serial, free -> file).equals(file)) {
      serial = (serial + 1) % MOST_FILES;
    }
    return (long) block * PER_BLOCK + serial * 10L + file.start();
  }

  /** Makes every file that has a number. */
  public void make() throws SQLException {
    List<SparseFiles.Resize> resizes = new ArrayList<>();
    Map<Integer, List<String>> pathsByStart = new TreeMap<>();
    for (File file : List.copyOf(bySerial.values())) {
      String path = "global/" + numberOf(file);
      resizes.add(new SparseFiles.Resize(path, -1, file.pages()));
      if (file.start() > 0) {
        pathsByStart.computeIfAbsent(file.start(), any -> new ArrayList<>()).add(path);
      }
    }
    List<String> statements = new ArrayList<>(List.of(SparseFiles.WRITE));
    List<Object> binds = new ArrayList<>(List.of(new byte[0], new String[] {"global/" + mark}));
    for (Map.Entry<Integer, List<String>> paths : pathsByStart.entrySet()) {
      statements.add(SparseFiles.WRITE);
      binds.addAll(List.of(skeleton(paths.getKey()), paths.getValue().toArray(String[]::new)));
    }
    List<String> script = new ArrayList<>(leftovers());
    if (resizes.stream().mapToLong(SparseFiles.Resize::to).sum() * state.pageBytes() > 1L << 32) {
      script.add(REQUIRE_HOLES.formatted("global/" + mark));
    }
    script.addAll(
        SparseFiles.commands(resizes, state.pageBytes(), state.segmentBytes() / state.pageBytes()));
    statements.add(
        shell(
            WATCH.formatted("global/" + mark, state.pid(), removal(mark))
                + " "
                + String.join("; ", script)));
    made = true;
    // They are sent together, so that the watcher starts even if the JVM dies meanwhile.
    try {
      Jdbc.texts(connection, String.join(";\n", statements), binds.toArray());
    } catch (SQLException e) {
      if (!"38000".equals(e.getSQLState())) {
        throw e;
      }
      throw new SetupException(
          "Could not make the files that give the tables their size. The server's machine needs sh, truncate, and a disk with sparse files and one free inode for each gigabyte.",
          e);
    }
  }

  /** The commands that remove the files of trials whose session has ended. */
  private List<String> leftovers() {
    return state.names().stream()
        .map(MARK::matcher)
        .filter(Matcher::matches)
        .filter(
            name ->
                Long.parseLong(name.group(3)) != state.started()
                    || !state.pids().contains(Integer.valueOf(name.group(2))))
        .map(name -> removal(name.group()))
        .toList();
  }

  private static String removal(String mark) {
    return "rm -f global/%s[0-9][0-9][0-9][0-9][0-9]* global/%s"
        .formatted(mark.split("_", -1)[1], mark);
  }

  private byte[] skeleton(int start) throws SQLException {
    List<Object> kind =
        List.of(start, state.pageBytes(), Jdbc.text(connection, "SHOW data_checksums"));
    byte[] known = JvmState.INDEX_SKELETONS.get(kind);
    if (known == null) {
      known =
          (start == GIN
                  ? GinSkeleton.file(connection, state.pageBytes())
                  : BtreeSkeleton.file(connection, start - 1, state.pageBytes()))
              .orElseThrow(
                  () ->
                      new SetupException(
                          "A plan at a size needs the module pageinspect on a server with data checksums. Install PostgreSQL's contrib."));
      JvmState.INDEX_SKELETONS.put(kind, known);
    }
    return known;
  }

  /** The script must hold no user text and no backslash. */
  private static String shell(String script) {
    return "COPY (SELECT %s) TO PROGRAM 'exec sh -e'".formatted(Quoting.literal(script));
  }

  @Override
  public void close() throws SQLException {
    if (made) {
      Jdbc.execute(
          connection,
          "COPY (SELECT WHERE false) TO PROGRAM " + Quoting.literal("exec " + removal(mark)));
    }
  }
}
