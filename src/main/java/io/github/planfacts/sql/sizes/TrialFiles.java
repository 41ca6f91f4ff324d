package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.server.sizes.FakedRelation;
import io.github.planfacts.server.sizes.SparseFile;
import io.github.planfacts.server.sizes.SparseFiles;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;

/**
 * Sparse files that stand for large tables and indexes during a trial, or a series of them. They
 * belong to no relation, so the real files are never touched.
 *
 * <p>They are removed when that ends. If the session's process dies first, a watcher in the
 * server's shell removes them. If that dies too, the next trial does.
 */
public final class TrialFiles implements AutoCloseable {
  /** The first five digits of a file's number are those of its trial. */
  private static final int FIRST_BLOCK = 40_000;

  private static final int BLOCKS = 2_900;
  private static final int PER_BLOCK = 100_000;

  /** A prime, so that lengths spread over it. */
  private static final int MOST_FILES = 9_973;

  /** The planner reads a real first page of these, and no scan of theirs marks entries as dead. */
  private static final Set<String> KEEP_THEIR_FILE =
      Set.of("brin", "spgist", "bloom", "hnsw", "ivfflat");

  /** A stand-in's index is empty, so a copy of its first pages holds all that it has. */
  private static final int COPIED_PAGES = 3;

  private static final String COPY =
      "SELECT encode(pg_read_binary_file(pg_relation_filepath(?::oid), 0, ?), 'hex')";
  private static final Set<String> TAKE_A_FILE = Set.of("", "btree", "hash", "gin", "gist");

  private static final Pattern MARK = Pattern.compile("planfacts_(\\d{5})_(\\d+)_(\\d+)_\\d+");

  private static final String STATE =
      """
      SELECT pg_backend_pid(),
        ARRAY(SELECT name FROM pg_ls_dir('global') AS name WHERE name ~ '^(planfacts_|4[0-9]{9}$)'),
        ARRAY(SELECT pg_stat_get_backend_pid(id) FROM pg_stat_get_backend_idset() AS id),
        extract(epoch FROM pg_postmaster_start_time())::bigint, pg_stat_clear_snapshot()
      """;

  // The watcher must not die of a signal: where the server is process 1, it would take that for a
  // crash.
  private static final String WATCH =
      "(trap '' HUP INT QUIT TERM; while [ -e %1$s ] && kill -0 %2$s; do sleep 1; done; [ ! -e %1$s ] || %3$s; exit 0) </dev/null >/dev/null 2>&1 &";

  // An index that kept its own file would take its entries for dead once their rows are not found.
  // The server's cache knows every index, even one that this transaction's snapshot does not.
  private static final String PROOF =
      """
      SELECT coalesce(bool_and(pg_relation_size(id::oid) = bytes AND pg_indexes_size(id::oid) = (
        SELECT coalesce(sum(pg_table_size(index::oid)), 0) FROM unnest(indexes, owners) AS own(index, owner) WHERE owner = id)), true)
      FROM unnest((SELECT ?::int8[]), (SELECT ?::int8[])) AS tables(id, bytes), (SELECT ?::int8[], ?::int8[] OFFSET 0) AS known(indexes, owners)
      """;

  private final BaseConnection connection;
  private final State state;
  private final int block;
  private final String mark;
  private final Map<Integer, SparseFile> bySerial = new HashMap<>();
  private final Set<String> made = new HashSet<>();
  private boolean needsRemoval;

  private record State(int pid, List<String> names, List<Integer> pids, long started) {}

  /** It takes a superuser. */
  public TrialFiles(BaseConnection connection) throws SQLException {
    this.connection = connection;
    this.state =
        Jdbc.list(
                connection,
                row ->
                    new State(
                        row.getInt(1),
                        List.of((String[]) row.getArray(2).getArray()),
                        Arrays.asList((Integer[]) row.getArray(3).getArray()),
                        row.getLong(4)),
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

  /** Whether it has made so many files that a further statement's might not fit. */
  boolean isHalfFull() {
    return 2 * bySerial.size() > MOST_FILES;
  }

  /** Whether it is safe to plan with an index of this method while its table has another file. */
  static boolean knows(String method) {
    return TAKE_A_FILE.contains(method) || KEEP_THEIR_FILE.contains(method);
  }

  /**
   * Makes a file for each relation, writes the sizes into pg_class, and proves that they took.
   *
   * @param areEmpty whether the relations are a stand-in's
   */
  public void giveTo(List<FakedRelation> relations, boolean areEmpty) throws SQLException {
    Map<String, SparseFile> byPath = new HashMap<>();
    Map<Long, Long> numbers = new HashMap<>();
    for (FakedRelation relation : relations) {
      Optional<SparseFile> file =
          areEmpty && !TAKE_A_FILE.contains(relation.method())
              ? Optional.of(copyOf(relation))
              : fileOf(relation);
      if (file.isPresent()) {
        long number = numberOf(file.get());
        numbers.put(relation.oid(), number);
        byPath.put("global/" + number, file.get());
      }
    }
    byPath.keySet().removeAll(made);
    if (!byPath.isEmpty()) {
      make(byPath);
    }
    FakedRelation.write(
        connection, relations, relation -> numbers.getOrDefault(relation.oid(), 0L));
    prove(relations);
  }

  private SparseFile copyOf(FakedRelation index) throws SQLException {
    return SparseFile.startingWith(
        Jdbc.text(connection, COPY, index.oid(), COPIED_PAGES * index.pageBytes()),
        Math.max(index.size().pages(), COPIED_PAGES));
  }

  /** It is empty for an index that keeps its own file. */
  private static Optional<SparseFile> fileOf(FakedRelation relation) {
    long pages = relation.size().pages();
    return switch (relation.method()) {
      case "" -> Optional.of(SparseFile.blank(pages));
      case "btree" -> Optional.of(SparseFile.btree(pages, relation.height()));
      case "gin" -> Optional.of(SparseFile.gin(pages));
      default ->
          Optional.of(SparseFile.blank(Math.max(pages, 2)))
              .filter(any -> TAKE_A_FILE.contains(relation.method()));
    };
  }

  /**
   * The number of a file like this. Its last digits follow from its length and its content, since
   * the server may still have pages or a descriptor of an earlier trial's file with that number.
   */
  private long numberOf(SparseFile file) {
    if (bySerial.size() == MOST_FILES || file.pages() > Integer.MAX_VALUE) {
      throw new SetupException(
          "A statement can be planned with 9,972 different sizes of tables and indexes, each of up to 16 TB. This one has more. Name fewer partitions in it, or grow its tables less.");
    }
    int serial = Math.floorMod(file.pages() + file.copies().hashCode(), MOST_FILES);
    while (!bySerial.computeIfAbsent(serial, free -> file).equals(file)) {
      serial = (serial + 1) % MOST_FILES;
    }
    return (long) block * PER_BLOCK + serial * 10L + file.start();
  }

  /** All is sent together, so that the watcher starts even if the JVM dies meanwhile. */
  private void make(Map<String, SparseFile> byPath) throws SQLException {
    String path = "global/" + mark;
    SparseFiles files = new SparseFiles(connection);
    // The first files bring the watcher.
    if (made.isEmpty()) {
      files.write(new byte[0], List.of(path));
      files.run(WATCH.formatted(path, state.pid(), removal(mark)));
      leftovers().forEach(removal -> files.run(removal + ";"));
    }
    if (!files.add(byPath, path)) {
      throw new SetupException(
          "A plan at a size needs the module pageinspect on a server with data checksums. Install PostgreSQL's contrib.");
    }
    needsRemoval = true;
    files.send();
    made.addAll(byPath.keySet());
  }

  private void prove(List<FakedRelation> relations) throws SQLException {
    List<FakedRelation> tables = relations.stream().filter(FakedRelation::isTable).toList();
    List<FakedRelation> indexes =
        relations.stream().filter(relation -> !relation.isTable()).toList();
    if (!Jdbc.isTrue(
        connection,
        PROOF,
        tables.stream().mapToLong(FakedRelation::oid).toArray(),
        tables.stream().mapToLong(table -> table.size().pages() * table.pageBytes()).toArray(),
        indexes.stream().mapToLong(FakedRelation::oid).toArray(),
        indexes.stream().mapToLong(FakedRelation::table).toArray())) {
      throw new SetupException(
          "The tables did not take their sizes, so nothing was planned. Their indexes may have changed since this transaction began. Start a new one.");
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

  @Override
  public void close() throws SQLException {
    if (needsRemoval) {
      Jdbc.execute(
          connection,
          "COPY (SELECT WHERE false) TO PROGRAM " + Quoting.literal("exec " + removal(mark)));
    }
  }
}
