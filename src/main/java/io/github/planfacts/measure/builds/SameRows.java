package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.machine.WorkArea;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.Uncheck;
import org.postgresql.core.BaseConnection;

/**
 * Gives all three servers the same rows. Where the baseline's two servers differ, the set-up is not
 * repeatable, and all get the baseline's rows. Where only the candidate differs, that is the
 * build's doing, and it stays.
 */
final class SameRows {
  /** A relation's name that means the same in another session's temporary schema. */
  static final String NAME =
      "format('%I.%I', (SELECT CASE WHEN n.oid = pg_my_temp_schema() THEN 'pg_temp' ELSE nspname END FROM pg_namespace n WHERE n.oid = c.relnamespace), c.relname)";

  static final String IS_USERS =
      "c.oid >= 16384 AND NOT pg_is_other_temp_schema(c.relnamespace) AND c.relnamespace::regnamespace::text !~ '^pg_toast'";

  // TRUNCATE takes a table only with those that refer to it, and a partitioned one with its
  // partitions.
  private static final String TRUNCATED_WITH =
      """
      WITH RECURSIVE taken(oid) AS (
        SELECT unnest(?::text[])::regclass::oid
        UNION SELECT next FROM taken JOIN (
          SELECT confrelid, conrelid FROM pg_constraint WHERE contype = 'f'
          UNION ALL SELECT inhparent, inhrelid FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE relispartition) AS link(oid, next) USING (oid))
      SELECT %s, relkind::text, relallvisible > 0, format('relpages = %%s, reltuples = %%L, relallvisible = %%s', relpages, reltuples, relallvisible)
      FROM taken JOIN pg_class c USING (oid) ORDER BY oid
      """
          .formatted(NAME);
  private static final String SEQUENCES =
      "SELECT format('SELECT setval(%%L, %%s)', %s, last) FROM (SELECT oid, relnamespace, relname FROM pg_class c WHERE %s AND relkind = 'S' OFFSET 0) AS c, pg_sequence_last_value(oid) AS last WHERE last IS NOT NULL"
          .formatted(NAME, IS_USERS);

  private final PerServer<Side> sides;

  private record Relation(String name, char kind, boolean wasVacuumed, String counts) {}

  SameRows(PerServer<Side> sides) {
    this.sides = sides;
  }

  /** Returns what a reader must know of it. */
  List<String> make() {
    PerServer<Map<String, Checksum>> checksums = sides.mapSideBySide(Checksum::ofTables);
    List<String> varying =
        new ArrayList<>(Checksum.tables(checksums, table -> !table.isRepeatable()));
    List<String> differing =
        new ArrayList<>(Checksum.tables(checksums, Checksum::differsOnCandidateAlone));
    if (!differing.isEmpty() && !Alignment.haveSameRandom(sides.map(Side::build))) {
      // A set-up that calls setseed is then repeatable on each build, and still differs by chance.
      varying.addAll(differing);
      differing.clear();
    }
    List<String> notes = new ArrayList<>();
    if (!varying.isEmpty()) {
      notes.add(
          "The set-up does not give the same rows each time. So all servers were given the baseline's rows of %s, without dead rows and with new indexes."
              .formatted(Checksum.listed(rewrite(varying))));
    }
    if (!differing.isEmpty()) {
      notes.add(
          "Warning: the same statements left other rows in %s on the candidate than on both servers of the baseline."
              .formatted(Checksum.listed(differing)));
    }
    return notes;
  }

  /** The baseline is written anew too, so that the tables lie alike on all servers. */
  private List<String> rewrite(List<String> varying) {
    String what = "the copying of the baseline's rows";
    Object names = varying.toArray(String[]::new);
    List<Relation> relations =
        sides
            .baseline()
            .ask(
                what,
                connection -> Records.list(connection, Relation.class, TRUNCATED_WITH, names));
    Path folder = Uncheck.get(() -> Files.createTempDirectory("planfacts"));
    try {
      List<String> sequences =
          sides
              .baseline()
              .ask(
                  what,
                  connection ->
                      Alignment.reading(connection, () -> save(connection, relations, folder)));
      PerServer<Path> unused =
          sides.mapSideBySide(
              side ->
                  side.ask(
                      what,
                      connection -> {
                        Alignment.writing(connection, () -> load(connection, relations, folder));
                        compact(connection, ofKinds("r", relations));
                        Alignment.writing(
                            connection, () -> restore(connection, relations, sequences));
                        return folder;
                      }));
    } finally {
      Uncheck.run(() -> WorkArea.delete(folder));
    }
    return relations.stream().map(Relation::name).toList();
  }

  /** Saves the rows, and returns the statements that set the sequences. */
  private static List<String> save(BaseConnection connection, List<Relation> relations, Path folder)
      throws SQLException {
    for (Relation table : ofKinds("r", relations)) {
      try (OutputStream file =
          new BufferedOutputStream(Files.newOutputStream(fileOf(table, folder)))) {
        connection.getCopyAPI().copyOut("COPY " + table.name() + " TO STDOUT", file);
      } catch (IOException e) {
        throw new SQLException("The rows could not be saved in " + folder + ": " + e, e);
      }
    }
    return Jdbc.texts(connection, SEQUENCES);
  }

  private static void load(BaseConnection connection, List<Relation> relations, Path folder)
      throws SQLException {
    if (!ofKinds("rp", relations).isEmpty()) {
      Jdbc.execute(
          connection,
          ofKinds("rp", relations).stream()
              .map(table -> (table.kind() == 'r' ? "ONLY " : "") + table.name())
              .collect(Collectors.joining(", ", "TRUNCATE ", "")));
    }
    for (Relation table : ofKinds("r", relations)) {
      try (InputStream file = Files.newInputStream(fileOf(table, folder))) {
        // FREEZE sets the visibility map, which VACUUM cannot do in a transaction.
        connection
            .getCopyAPI()
            .copyIn(
                "COPY %s FROM STDIN (FREEZE %s)".formatted(table.name(), table.wasVacuumed()),
                file);
      } catch (IOException e) {
        throw new SQLException("The rows could not be read from " + folder + ": " + e, e);
      }
    }
  }

  /**
   * From 16, COPY leaves empty pages at the end, which a scan would read. In a transaction they
   * stay.
   */
  private static void compact(BaseConnection connection, List<Relation> tables)
      throws SQLException {
    for (Relation table : tables) {
      if (!Subtransaction.isIdle(connection)) {
        Jdbc.execute(connection, "REINDEX TABLE " + table.name());
        continue;
      }
      Jdbc.execute(connection, "VACUUM FULL " + table.name());
      if (table.wasVacuumed()) {
        Jdbc.execute(connection, "VACUUM " + table.name());
      }
    }
  }

  private static void restore(
      BaseConnection connection, List<Relation> relations, List<String> sequences)
      throws SQLException {
    for (Relation table : ofKinds("r", relations)) {
      Jdbc.texts(
          connection,
          "UPDATE pg_class SET " + table.counts() + " WHERE oid = ?::regclass",
          table.name());
    }
    for (Relation view : ofKinds("m", relations)) {
      Jdbc.execute(connection, "REFRESH MATERIALIZED VIEW " + view.name());
    }
    Jdbc.execute(connection, String.join(";", sequences));
  }

  private static List<Relation> ofKinds(String kinds, List<Relation> relations) {
    return relations.stream().filter(relation -> kinds.indexOf(relation.kind()) >= 0).toList();
  }

  private static Path fileOf(Relation table, Path folder) {
    return folder.resolve(DigestUtils.sha256Hex(table.name()));
  }
}
