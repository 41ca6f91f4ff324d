package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Stands for a table's content.
 *
 * @param rows is the same for the same rows in any order
 * @param places is the same only if each row also lies in the same place
 * @param columns each is the same for the same values in any order
 */
record Checksum(String rows, String places, Map<String, String> columns) {
  private static final String TABLES =
      "SELECT %s, ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) FROM pg_class c WHERE %s AND relkind IN ('r', 'm') AND relispopulated AND has_table_privilege(oid, 'SELECT') ORDER BY oid"
          .formatted(SameRows.NAME, SameRows.IS_USERS);
  private static final String OF_TABLE =
      """
      SELECT concat(count(*), ' ', sum(hash_array_extended(h, 0))), concat(sum(hash_array_extended(h, hashtid(place)))), ARRAY[%s]::text[]
      FROM (SELECT ctid AS place, ARRAY[%s]::int8[] AS h FROM ONLY %s OFFSET 0) AS hashed
      """;

  private record Columns(String table, List<String> names) {}

  private record Sums(String rows, String places, List<String> columns) {}

  /** Those of all the tables that the session sees, by their names. */
  static Map<String, Checksum> ofTables(Side side) {
    return side.ask(
        "a checksum of the tables",
        connection ->
            Alignment.reading(
                connection,
                () -> {
                  Map<String, Checksum> checksums = new LinkedHashMap<>();
                  for (Columns table : Records.list(connection, Columns.class, TABLES)) {
                    checksums.put(table.table(), of(table, connection));
                  }
                  return checksums;
                }));
  }

  private static Checksum of(Columns table, Connection connection) throws SQLException {
    List<String> names = table.names();
    String sums =
        IntStream.rangeClosed(1, names.size())
            .mapToObj(at -> "concat(sum(h[" + at + "]))")
            .collect(Collectors.joining(", "));
    String hashes =
        names.stream()
            .map(name -> "hashtextextended(" + name + "::text COLLATE \"C\", 0)")
            .collect(Collectors.joining(", "));
    Sums found =
        Records.one(connection, Sums.class, OF_TABLE.formatted(sums, hashes, table.table()));
    return new Checksum(
        found.rows(),
        found.places(),
        IntStream.range(0, names.size())
            .boxed()
            .collect(Collectors.toMap(names::get, found.columns()::get)));
  }

  /** The tables that all three servers have, and whose checksums pass the test. */
  static List<String> tables(
      PerServer<Map<String, Checksum>> found, Predicate<PerServer<Checksum>> test) {
    return found.baseline().keySet().stream()
        .filter(table -> found.all().stream().allMatch(known -> known.containsKey(table)))
        .filter(table -> test.test(found.map(known -> Objects.requireNonNull(known.get(table)))))
        .toList();
  }

  /** A column of chance, such as the time of a change, does not hide a difference in another. */
  static boolean differsOnCandidateAlone(PerServer<Checksum> table) {
    return Stream.concat(
            Stream.of(table.map(Checksum::rows)),
            table.baseline().columns().keySet().stream()
                .map(name -> table.map(own -> own.columns().getOrDefault(name, ""))))
        .anyMatch(sums -> sums.isRepeatable() && !sums.baseline().equals(sums.candidate()));
  }

  /** Names tables for a message. */
  static String listed(List<String> tables) {
    return Text.brief(
        tables.stream()
            .map(name -> name.replaceFirst("^public\\.", ""))
            .collect(Collectors.joining(", ")),
        200);
  }
}
