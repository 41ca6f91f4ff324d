package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How many rows a table is taken to have in production, where no file says. */
public final class AssumedRows {
  static final double LARGE = Guess.LARGE_TABLE.figure();
  private static final double FEWEST_OF_A_PARTITION = 10_000;

  static final int MOST_OF_A_LOOKUP = 1_000;

  /** Migrations also make a first user or two. */
  private static final int FEWEST_MIGRATED = 3;

  private static final int MOST_COLUMNS_OF_A_LOOKUP = 5;

  private static final String HISTORIES =
      "SELECT oid::regclass FROM pg_class WHERE relname IN ('flyway_schema_history', 'databasechangelog') AND relkind = 'r'";

  private final Connection connection;
  private final Set<Long> small;
  private final Set<Long> large;
  private final Map<Long, Double> known = new HashMap<>();
  private @Nullable List<String> histories;

  private AssumedRows(Connection connection, Set<Long> small, Set<Long> large) {
    this.connection = connection;
    this.small = small;
    this.large = large;
  }

  /** With the tables that the source declares small or large, which must exist. */
  public static AssumedRows declaredBy(SizeSource source, Connection connection)
      throws SQLException {
    return new AssumedRows(
        connection, oids(connection, source.small()), oids(connection, source.large()));
  }

  private static Set<Long> oids(Connection connection, List<String> tables) throws SQLException {
    Set<Long> oids = new HashSet<>();
    for (String table : tables) {
      oids.add(Catalog.oid(connection, table));
    }
    return oids;
  }

  /** Whether a table is taken to stay as small as it is. */
  public static boolean isLookup(Connection connection, long oid) throws SQLException {
    List<TestTable> family = TestSchema.read(connection, List.of(oid));
    return !family.isEmpty()
        && new AssumedRows(connection, Set.of(), Set.of()).of(family.get(0).root()) < LARGE;
  }

  /** The rows of a table, or of one of its partitions. */
  double of(TestTable table) throws SQLException {
    double all = of(table.root());
    return table.siblings() == 1 || !table.holdsRows()
        ? all
        : Math.max(Math.ceil(all / table.siblings()), all < LARGE ? 1 : FEWEST_OF_A_PARTITION);
  }

  double of(TestTable.Outline table) throws SQLException {
    Double rows = known.get(table.oid());
    if (rows == null) {
      rows = large.contains(table.oid()) ? LARGE : ifLookup(table).orElse(LARGE);
      known.put(table.oid(), rows);
    }
    return rows;
  }

  /** This is empty for a table that was declared small. */
  Optional<Guess> guess(TestTable.Outline table) throws SQLException {
    return Optional.of(of(table) < LARGE ? Guess.LOOKUP_TABLE : Guess.LARGE_TABLE)
        .filter(any -> !small.contains(table.oid()));
  }

  private Optional<Double> ifLookup(TestTable.Outline table) throws SQLException {
    boolean isDeclared = small.contains(table.oid());

    // A table such as user_roles has a row for each user.
    boolean isPlain = !table.refersToOthers() || !table.name().name().contains("_");
    boolean looksSo =
        table.hasSmallintKey() || (isPlain && Guess.LOOKUP_TABLE.fits(table.name().name()));
    boolean mayBeMigrated = !table.refersToOthers() && table.columns() <= MOST_COLUMNS_OF_A_LOOKUP;
    if (!isDeclared
        && !(table.isReadable() && (looksSo || (mayBeMigrated && !histories().isEmpty())))) {
      return Optional.empty();
    }
    String lastMigration =
        Stream.concat(
                Stream.of("NULL::int"),
                histories().stream().map("(SELECT min(age(xmin)) FROM %s)"::formatted))
            .collect(Collectors.joining(", "));
    record Content(double rows, boolean isOlderThanLastMigration) {}
    Content content =
        Records.one(
            connection,
            Content.class,
            "SELECT count(*), (min(age) >= least(%s)) IS TRUE FROM (SELECT age(xmin) FROM %s LIMIT 100000) AS own(age)"
                .formatted(lastMigration, table.name().quoted()));
    boolean isLookup =
        content.rows() <= MOST_OF_A_LOOKUP
            && (looksSo
                || (content.isOlderThanLastMigration() && content.rows() >= FEWEST_MIGRATED));
    return Optional.of(Math.max(Guess.LOOKUP_TABLE.figure(), content.rows()))
        .filter(any -> isDeclared || isLookup);
  }

  private List<String> histories() throws SQLException {
    if (histories == null) {
      histories = Jdbc.texts(connection, HISTORIES);
    }
    return histories;
  }
}
