package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Stands for a table's content.
 *
 * @param rows is the same for the same rows in any order
 * @param places is the same only if each row also lies in the same place
 */
record Checksum(String rows, String places) {
  private static final String TABLES =
      "SELECT %s FROM pg_class c WHERE %s AND relkind IN ('r', 'm') AND relispopulated AND has_table_privilege(oid, 'SELECT') ORDER BY oid"
          .formatted(SameRows.NAME, SameRows.IS_USERS);
  private static final String OF_TABLE =
      """
      SELECT concat(count(*), ' ', sum(hash)), concat(sum(hash # hashtidextended(place, 0)))
      FROM (SELECT ctid AS place, hashtextextended(ROW(t.*)::text COLLATE "C", 0) AS hash FROM ONLY %s t OFFSET 0) AS hashed
      """;

  /** Those of all the tables that the session sees, by their names. */
  static Map<String, Checksum> ofTables(Side side) {
    return side.ask(
        "a checksum of the tables",
        connection ->
            Alignment.reading(
                connection,
                () -> {
                  Map<String, Checksum> checksums = new LinkedHashMap<>();
                  for (String table : Jdbc.texts(connection, TABLES)) {
                    checksums.put(
                        table, Records.one(connection, Checksum.class, OF_TABLE.formatted(table)));
                  }
                  return checksums;
                }));
  }

  /** The tables that all three servers have, and whose checksums pass the test. */
  static List<String> tables(
      PerServer<Map<String, Checksum>> found, Predicate<PerServer<Checksum>> test) {
    return found.baseline().keySet().stream()
        .filter(table -> found.all().stream().allMatch(known -> known.containsKey(table)))
        .filter(table -> test.test(found.map(known -> Objects.requireNonNull(known.get(table)))))
        .toList();
  }

  static boolean differsOnCandidateAlone(PerServer<Checksum> table) {
    return table.map(Checksum::rows).isRepeatable()
        && !table.baseline().rows().equals(table.candidate().rows());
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
