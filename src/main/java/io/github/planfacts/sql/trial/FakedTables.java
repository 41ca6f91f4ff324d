package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.sizes.FakedRelation;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.Catalog;
import io.github.planfacts.sql.sizes.AssumedRows;
import io.github.planfacts.sql.sizes.SchemaCopy;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import io.github.planfacts.sql.sizes.SizingSeries;
import io.github.planfacts.sql.sizes.StatementTables;
import io.github.planfacts.sql.sizes.TrialFiles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;

/**
 * Points a trial's tables at files of another size. That size is the statement's, or else the
 * stand-in's, times the growth. It comes after all conditions, since nothing can be written from
 * then on.
 */
final class FakedTables {
  private static final String FAMILY =
      """
      WITH RECURSIVE family(id) AS (
        SELECT oid FROM pg_class WHERE oid = ?::regclass AND relkind IN ('r', 'm', 'p')
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT id FROM family JOIN pg_class ON oid = id WHERE relkind IN ('r', 'm')
      """;

  /** This keeps out CREATE INDEX and ALTER TABLE, and no reader or writer of rows. */
  private static final String LOCKS =
      "SELECT 'LOCK ' || string_agg(oid::regclass::text, ', ') || ' IN ROW EXCLUSIVE MODE' FROM pg_class WHERE oid = ANY ((SELECT ?::oid[])::oid[]) AND oid >= 16384 AND relkind <> 'm' HAVING count(*) > 0";

  private final BaseConnection connection;
  private final Sql sql;
  private final WriteBan ban;
  private Optional<Sizing> sizing = Optional.empty();

  /** A table that was named to grow, with its own oid or those of its partitions. */
  private record Growing(String name, List<Long> oids, double factor) {}

  FakedTables(BaseConnection connection, Sql sql, WriteBan ban) {
    this.connection = connection;
    this.sql = sql;
    this.ban = ban;
  }

  void begin(Trial trial) throws SQLException {
    List<Growing> growing = growing();
    Optional<SizingSeries> shared = sql.conditions().sizes().flatMap(SizeSource::series);
    SizingSeries series = shared.orElseGet(SizingSeries::new);
    Jdbc.Call<List<FakedRelation>> sized;
    if (sql.conditions().sizes().isPresent()) {
      sized = atSize(sql.conditions().sizes().get(), series);
    } else {
      List<Long> tables =
          growing.stream().flatMap(table -> table.oids().stream()).distinct().toList();
      sized = () -> FakedRelation.read(connection, locked(tables));
    }
    LoginRole.run(
        connection,
        () -> {
          ban.disarm();
          List<FakedRelation> relations = grown(sized.call(), growing);
          TrialFiles files = series.filesOn(connection);
          if (shared.isEmpty()) {
            trial.beforeRollback(files::close);
          }
          // Once this is rolled back, the tables have their own files again, whatever failed.
          trial.beforeRollback(new Subtransaction(connection)::close);
          files.giveTo(relations, sql.conditions().sizes().isEmpty());
        });
    ban.begin();
  }

  /** Looks names up in the statement's own role, and leaves the rest to the login role. */
  private Jdbc.Call<List<FakedRelation>> atSize(SizeSource source, SizingSeries series)
      throws SQLException {
    ban.begin();
    List<Long> tables = StatementTables.of(connection, sql);
    ban.end();
    SchemaCopy.requireWhole(connection, source.gaps());
    AssumedRows assumed = AssumedRows.declaredBy(source, connection);
    return () -> {
      sizing =
          Optional.of(
              series.sizing(
                  connection, source, assumed, locked(tables), sql.conditions().changeIndexes()));
      return sizing.get().write();
    };
  }

  private List<Long> locked(List<Long> tables) throws SQLException {
    for (String lock : Jdbc.texts(connection, LOCKS, (Object) tables.toArray(Long[]::new))) {
      Jdbc.execute(connection, lock);
    }
    return tables;
  }

  private List<Growing> growing() throws SQLException {
    List<Growing> all = new ArrayList<>();
    for (Map.Entry<String, Double> table : sql.conditions().growth().entrySet()) {
      String quoted = Catalog.resolve(connection, table.getKey());
      List<Long> oids = Jdbc.list(connection, row -> row.getLong(1), FAMILY, quoted);
      all.add(new Growing(table.getKey(), oids, table.getValue()));
    }
    return all;
  }

  /** A table that a statement at a size does not read has no size, and need not grow. */
  private static List<FakedRelation> grown(List<FakedRelation> relations, List<Growing> growing) {
    Set<Long> empty =
        relations.stream()
            .filter(relation -> relation.isTable() && relation.size().rows() <= 0)
            .map(FakedRelation::oid)
            .collect(Collectors.toSet());
    Map<Long, Double> factors = new HashMap<>();
    for (Growing table : growing) {
      if (empty.containsAll(table.oids())) {
        throw new SetupException(
            table.name()
                + " is no table with rows, and cannot grow. Name a table that the plan scans and that has rows in production, not a view or an index.");
      }
      table.oids().forEach(oid -> factors.put(oid, table.factor()));
    }
    return relations.stream()
        .map(relation -> relation.grown(factors.getOrDefault(relation.table(), 1.0)))
        .toList();
  }

  /** Gives a plan that was made at a size the words that say so. */
  Plan labelled(Plan plan, Jdbc.Call<String> replan) throws SQLException {
    return sizing.isEmpty()
        ? plan
        : sizing
            .get()
            .labelled(
                plan,
                sql,
                change -> ban.after(() -> LoginRole.run(connection, change::call), replan));
  }
}
