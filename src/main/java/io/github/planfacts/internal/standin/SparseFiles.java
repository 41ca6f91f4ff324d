package io.github.planfacts.internal.standin;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Marks;
import io.github.planfacts.internal.ServerShell;
import io.github.planfacts.internal.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives relations' files a length without giving them disk. The planner takes a table's size from
 * that length, and a hole reads as a valid page that holds nothing.
 */
public final class SparseFiles {
  /** A select list for {@link Resize#read}, after the wanted pages; {@code c} is pg_class. */
  public static final String COLUMNS =
      "pg_relation_filepath(c.oid), pg_relation_size(c.oid) / current_setting('block_size')::int";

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

  /** A file, by its path in the data directory, and its length in pages. */
  public record Resize(String path, long from, long to) {
    public static Resize read(ResultSet row) throws SQLException {
      return new Resize(row.getString(2), row.getLong(3), Math.max(row.getLong(1), row.getLong(3)));
    }

    public Resize undone() {
      return new Resize(path, to, from);
    }
  }

  /** Refuses any database but one that planfacts made, on a server that it started. */
  public SparseFiles(Connection connection) throws SQLException {
    shell =
        ServerShell.of(connection)
            .orElseThrow(
                () ->
                    new SetupException(
                        "A stand-in's files are changed, which takes a server on Linux that planfacts started, and its own role. Use -Dplanfacts.server=container or, on Linux, embedded."));
    if (!Jdbc.text(connection, MADE_BY_US, Marks.DATABASE).equals("t")) {
      throw new SetupException(
          "A stand-in's files are changed, and so it is made only in a database of planfacts' own. Give the dataset to createDatabase or @PlanTest.");
    }
    pageBytes = setting(connection, "block_size");
    segmentPages = setting(connection, "segment_size");
  }

  long pageBytes() {
    return pageBytes;
  }

  /** Elsewhere a stand-in would take all the disk that its original does. */
  void requireHoles() throws SQLException {
    String kilobytes = shell.run(HAS_HOLES).output();
    if (!kilobytes.matches("\\d{1,3}\\s.*")) {
      throw new SetupException(
          "A stand-in needs the programs truncate and du, and a disk with sparse files, but an empty one of 16 MB gave: %s. Choose another disk with -Dplanfacts.workDir=DIR."
              .formatted(Text.brief(kilobytes, 200)));
    }
  }

  public void apply(List<Resize> resizes) throws SQLException {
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
    ServerShell.Result result = shell.runUntilOneFails(script);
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
