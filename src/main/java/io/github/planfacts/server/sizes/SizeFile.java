package io.github.planfacts.server.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.catalog.Name;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What a file tells of a production database.
 *
 * @param locale empty if the file does not name it
 * @param parents the table that each partition belongs to
 * @param indexesByShape each index by its table, method and columns, since its name may differ here
 */
public record SizeFile(
    Path path,
    int majorVersion,
    Optional<Collation> locale,
    Map<String, String> settings,
    Map<Name, RelationSize> relations,
    Map<Name, Name> parents,
    Map<List<Object>, Name> indexesByShape,
    Map<Column, ColumnStatistics> columns) {

  private static final String HAS_ANY =
      "SELECT EXISTS (SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace, unnest(?::text[]) AS name WHERE relkind IN ('r', 'm', 'p') AND parse_ident(name) = ARRAY[nspname, relname]::text[])";

  /** An index's column goes by its number. */
  public record Column(Name relation, String name, boolean withChildren) {}

  /** Reads what export-sizes.sql printed, or a dump with statistics. */
  public static SizeFile read(Path path) {
    if (Files.isDirectory(path)) {
      throw new SetupException(
          path + " is a folder. Name the one file that export-sizes.sql printed.");
    }
    return ExportReader.read(path).orElseGet(() -> DumpReader.read(path));
  }

  /** A sentence that says so, if the file has no table of this database. */
  public Optional<String> misfit(Connection connection) throws SQLException {
    String[] names = relations.keySet().stream().map(Name::quoted).sorted().toArray(String[]::new);
    return Jdbc.isTrue(connection, HAS_ANY, (Object) names)
        ? Optional.empty()
        : Optional.of(
            "%s matches no table of this database. It has names such as %s. Export the database that this one is a test of, and check that the schemas have the same names."
                .formatted(path, names.length == 0 ? "none at all" : names[0]));
  }

  /** The mean rows of production's partitions of a table, for one that only the test has. */
  public OptionalDouble rowsOfAPartition(Name parent) {
    return parents.entrySet().stream()
        .filter(entry -> entry.getValue().name().equals(parent.name()))
        .flatMap(entry -> Stream.ofNullable(relations.get(entry.getKey())))
        .mapToDouble(RelationSize::rows)
        .filter(rows -> rows > 0)
        .average();
  }

  @Override
  public String toString() {
    return String.valueOf(path.getFileName());
  }
}
