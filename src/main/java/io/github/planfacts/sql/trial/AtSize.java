package io.github.planfacts.sql.trial;

import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.catalog.Catalog;
import io.github.planfacts.sql.sizes.SchemaCopy;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import io.github.planfacts.sql.sizes.StatementTables;
import io.github.planfacts.sql.sizes.TrialFiles;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/** The statement's tables with production's sizes and statistics, for the length of one EXPLAIN. */
record AtSize(SizeSource source) implements Condition {
  // Our own queries are not to be planned with the statement's settings.
  private static final List<String> OWN =
      List.of(
          "role=none",
          "jit=off",
          "enable_seqscan=off",
          "enable_indexscan=on",
          "enable_nestloop=on",
          "plan_cache_mode=force_generic_plan");

  /** This keeps out CREATE INDEX and ALTER TABLE, and no reader or writer of rows. */
  private static final String LOCKS =
      "SELECT 'LOCK ' || string_agg(oid::regclass::text, ', ') || ' IN ROW EXCLUSIVE MODE' FROM pg_class WHERE oid = ANY ((SELECT ?::oid[])::oid[]) AND oid >= 16384 AND relkind <> 'm' HAVING count(*) > 0";

  @Override
  public String label() {
    return "at";
  }

  @Override
  public List<String> items() {
    return List.of(source.label());
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public void apply(Trial trial) throws SQLException {
    BaseConnection connection = trial.connection();
    Sizing.takeSettings(connection, source);
    trial.ban().begin();
    List<Long> oids = StatementTables.of(connection, trial.sql());
    trial.ban().end();
    SchemaCopy.requireWhole(connection, source.gaps());
    Set<Long> small = oids(connection, source.small());
    Set<Long> large = oids(connection, source.large());
    Map<Long, Double> growth = new HashMap<>();
    for (Map.Entry<String, Double> table : trial.sql().conditions().growth().entrySet()) {
      GrownTables.family(connection, table.getKey())
          .forEach(oid -> growth.put(oid, table.getValue()));
    }
    Jdbc.Call<Sizing> faking =
        () -> {
          for (String lock : Jdbc.texts(connection, LOCKS, (Object) oids.toArray(Long[]::new))) {
            Jdbc.execute(connection, lock);
          }
          Sizing sizing = new Sizing(connection, source, oids);
          TrialFiles files = new TrialFiles(connection);
          trial.beforeRollback(files::close);
          // Once this is rolled back, the tables have their own files again, whatever failed.
          trial.beforeRollback(new Subtransaction(connection)::close);
          sizing.write(files, small, large, growth);
          trial.keep(sizing);
          return sizing;
        };
    trial.fakeFilesLast(() -> asLoginRole(trial, faking));
  }

  /** At a size, a change of the schema is only planned with, so the test's role need not own it. */
  static void asLoginRoleIfSized(Trial trial, Jdbc.Call<?> change) throws SQLException {
    if (trial.sql().conditions().sizes().isPresent()) {
      asLoginRole(trial, change);
    } else {
      change.call();
    }
  }

  /** The test may have taken a lesser role than the superuser that it logged in as. */
  static <T> T asLoginRole(Trial trial, Jdbc.Call<T> work) throws SQLException {
    Map<String, String> own = SettingValues.pairs(OWN);
    Object names = own.keySet().toArray(String[]::new);
    String swap =
        "SELECT old, set_config(name, value, true) FROM unnest(?::text[], ?::text[]) AS own(name, value), current_setting(name) AS old";
    List<String> before =
        Jdbc.texts(trial.connection(), swap, names, own.values().toArray(String[]::new));
    T result = work.call();
    Jdbc.texts(trial.connection(), swap, names, before.toArray(String[]::new));
    return result;
  }

  private static Set<Long> oids(Connection connection, List<String> tables) throws SQLException {
    Set<Long> oids = new HashSet<>();
    for (String table : tables) {
      oids.add(
          Jdbc.number(connection, "SELECT ?::regclass::oid", Catalog.resolve(connection, table)));
    }
    return oids;
  }
}
