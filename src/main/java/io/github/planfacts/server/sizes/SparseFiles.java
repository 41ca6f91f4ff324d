package io.github.planfacts.server.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.ownership.DatabaseMark;
import io.github.planfacts.server.ownership.ServerShell;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Extends relation files without using disk space. The planner takes a table's size from the length
 * of its files, and a hole in a sparse file reads as a valid empty page.
 */
public final class SparseFiles {
  /**
   * The second and third columns for {@link Resize#read}. The first must be the wanted page count,
   * and {@code c} must be the alias of pg_class.
   */
  public static final String COLUMNS =
      "pg_relation_filepath(c.oid), pg_relation_size(c.oid) / current_setting('block_size')::int";

  /** Writes some bytes to each of some paths. A rollback leaves the files, and nothing else. */
  public static final String WRITE =
      "SELECT set_config('planfacts.object', lo_from_bytea(0, ?)::text, true);"
          + " SELECT lo_export(current_setting('planfacts.object')::oid, path) FROM unnest(?::text[]) AS path";

  private static final int FILES_PER_COMMAND = 500;
  private static final String HAS_HOLES =
      "f=planfacts_hole_$$; truncate -s 16777216 $f && du -k $f; rm -f $f";
  private static final String MADE_BY_US =
      """
      SELECT coalesce(shobj_description(oid, 'pg_database'), '') = ? || datname
      FROM pg_database WHERE datname = current_database()
      """;

  private final ServerShell shell;
  private final long pageBytes;
  private final long segmentPages;

  /** A change of a file's length, in pages. The path is relative to the data directory. */
  public record Resize(String path, long from, long to) {
    public static Resize read(ResultSet row) throws SQLException {
      return new Resize(row.getString(2), row.getLong(3), Math.max(row.getLong(1), row.getLong(3)));
    }

    public Resize undone() {
      return new Resize(path, to, from);
    }
  }

  /** Fails unless planfacts both created the database and started its server. */
  public SparseFiles(Connection connection) throws SQLException {
    shell =
        ServerShell.of(connection)
            .orElseThrow(
                () ->
                    new SetupException(
                        "A stand-in's files are changed, which takes a server on Linux that planfacts started, and its own role. Use -Dplanfacts.server=container or, on Linux, embedded."));
    if (!Jdbc.text(connection, MADE_BY_US, DatabaseMark.COMMENT).equals("t")) {
      throw new SetupException(
          "A stand-in's files are changed, and so it is made only in a database of planfacts' own. Give the dataset to createDatabase or @PlanTest.");
    }
    pageBytes = setting(connection, "block_size");
    segmentPages = setting(connection, "segment_size");
  }

  public long pageBytes() {
    return pageBytes;
  }

  /**
   * Fails unless the disk supports sparse files. Without them, a stand-in would take as much space
   * as its original.
   */
  public void requireHoles() throws SQLException {
    String kilobytes = shell.run(HAS_HOLES).output();
    if (!kilobytes.matches("\\d{1,3}\\s.*")) {
      throw new SetupException(
          "A stand-in needs the programs truncate and du, and a disk with sparse files, but an empty one of 16 MB gave: %s. Choose another disk with -Dplanfacts.workDir=DIR."
              .formatted(Text.brief(kilobytes, 200)));
    }
  }

  /** The shell commands that give each file, and each further segment of it, its new length. */
  public static List<String> commands(List<Resize> resizes, long pageBytes, long segmentPages) {
    Map<String, List<String>> filesByCommand = new TreeMap<>();
    for (Resize resize : resizes) {
      if (resize.from() == resize.to()) {
        continue;
      }
      if (!resize.path().matches("[\\w/]+")) {
        throw new IllegalStateException("Not a relation's path: " + resize.path());
      }
      long first = Math.max(0, Math.min(resize.from(), resize.to()) - 1) / segmentPages;
      long last = (Math.max(resize.from(), resize.to()) - 1) / segmentPages;
      for (long segment = first; segment <= last; segment++) {
        long pages = Math.min(resize.to() - segment * segmentPages, segmentPages);
        String command = pages <= 0 && segment > 0 ? "rm -f" : "truncate -s " + pages * pageBytes;
        filesByCommand
            .computeIfAbsent(command, key -> new ArrayList<>())
            .add(resize.path() + (segment == 0 ? "" : "." + segment));
      }
    }
    List<String> script = new ArrayList<>();
    filesByCommand.forEach(
        (command, files) -> {
          for (int from = 0; from < files.size(); from += FILES_PER_COMMAND) {
            List<String> some =
                files.subList(from, Math.min(files.size(), from + FILES_PER_COMMAND));
            script.add(command + " " + String.join(" ", some));
          }
        });
    return script;
  }

  public void apply(List<Resize> resizes) throws SQLException {
    ServerShell.Result result = shell.runUntilOneFails(commands(resizes, pageBytes, segmentPages));
    if (!result.succeeded()) {
      throw new SetupException(
          "Could not size the stand-in's files: %s\nEach gigabyte takes a file. Choose another disk with -Dplanfacts.workDir=DIR."
              .formatted(Text.brief(result.output(), 400)));
    }
  }

  private static long setting(Connection connection, String name) throws SQLException {
    return Jdbc.number(connection, "SELECT setting FROM pg_settings WHERE name = ?", name);
  }
}
