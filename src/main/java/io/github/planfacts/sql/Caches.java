package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Executes a statement in the cache state that it asks for, until the counters prove that state.
 */
final class Caches {
  private static final int ATTEMPTS = 5;
  private static final int FIRST_VERSION_TO_EVICT = 17;
  private static final Pattern GATHER = Pattern.compile("\\s*(->\\s+)?Gather( Merge)?");

  private final Connection connection;
  private final Sql sql;
  private final List<CachedRelation> relations = new ArrayList<>();
  private final long room;

  private Caches(Connection connection, Sql sql) throws SQLException {
    this.connection = connection;
    this.sql = sql;
    requireProvable();
    for (Map.Entry<String, Eviction> state : sql.evictions().entrySet()) {
      relations.add(new CachedRelation(connection, state.getKey(), state.getValue()));
    }
    List<String> parts = relations.stream().flatMap(relation -> relation.parts().stream()).toList();
    if (Set.copyOf(parts).size() < parts.size()) {
      throw refusal(sql, "a relation is named twice, or with its parent. Name it once.");
    }
    this.room = setting("shared_buffers") / 2;
  }

  private record Attempt<T>(T result, CacheProof proof) {}

  /**
   * Each attempt has a scope of its own.
   *
   * @param prepare does what must not disturb the caches, and gives the execution itself
   */
  static <T> T run(Connection connection, Sql sql, Scope.Body<Jdbc.Call<T>> prepare)
      throws SQLException {
    requirePresentSize(sql);
    if (sql.evictions().isEmpty()) {
      return Scope.run(connection, sql, scope -> prepare.run(scope).call());
    }
    for (int count = 1; ; count++) {
      Attempt<T> attempt =
          Scope.run(
              connection,
              sql,
              scope -> {
                Jdbc.Call<T> execution = prepare.run(scope);
                return new Caches(connection, sql).attempt(execution);
              });
      Journal.record(journal -> attempt.proof().record(journal, sql.name()));
      Optional<CacheProof.Flaw> flaw = attempt.proof().flaw();
      if (flaw.isEmpty()) {
        return attempt.result();
      }
      if (count == ATTEMPTS) {
        throw refusal(
            sql,
            "in the last of %s attempts, %s.\n%s"
                .formatted(ATTEMPTS, flaw.get().what(), flaw.get().remedy()));
      }
    }
  }

  static void requirePresentSize(Sql sql) {
    if (!sql.growth().isEmpty()) {
      throw new SetupException(
          Fact.name(sql.name(), "A grown table has no rows to run on. Use explain."));
    }
  }

  private <T> Attempt<T> attempt(Jdbc.Call<T> execution) throws SQLException {
    warm();
    List<CacheProof.Use> before = new ArrayList<>();
    for (CachedRelation relation : relations) {
      evict(relation);
      before.add(new CacheProof.Use(relation, buffered(relation), relation.blocks(), 0));
    }
    DeviceReads deviceBefore = DeviceReads.now(connection);
    if (!deviceBefore.areCounted()) {
      throw refusal(sql, "the server's system has no /proc/self/io. Use a server on Linux.");
    }
    T result = execution.call();
    long deviceBytes = DeviceReads.now(connection).bytesSince(deviceBefore);
    List<CacheProof.Use> uses = new ArrayList<>();
    for (CacheProof.Use start : before) {
      uses.add(finish(start));
    }
    return new Attempt<>(result, new CacheProof(uses, deviceBytes, setting("block_size"), room));
  }

  private CacheProof.Use finish(CacheProof.Use start) throws SQLException {
    CachedRelation relation = start.relation();
    CachedRelation.Blocks blocks = relation.blocks().since(start.blocks());
    if (blocks.accessed() == 0) {
      throw refusal(
          sql,
          "the statement never touched %s. Name a table or index that its plan reads."
              .formatted(relation.name()));
    }
    return new CacheProof.Use(relation, start.bufferedBefore(), blocks, buffered(relation));
  }

  /** Before every execution, since a system may drop idle pages at any time. */
  private void warm() throws SQLException {
    boolean tooLargeToLoad = false;
    for (CachedRelation relation : relations) {
      if (relation.eviction() == Eviction.OFF && relation.pages() <= room) {
        relation.loadIntoBuffers();
      } else if (relation.eviction() == Eviction.OFF) {
        tooLargeToLoad = true;
      }
    }
    if (tooLargeToLoad) { // The statement itself loads just the pages that it needs.
      Scope.run(
          connection,
          Sql.of(sql.text(), sql.binds().toArray()),
          scope -> Stopwatch.time(connection, sql));
    }
  }

  private static void evict(CachedRelation relation) throws SQLException {
    if (relation.eviction() == Eviction.PG) {
      relation.evictFromBuffers();
      relation.loadIntoPageCache();
    } else if (relation.eviction() == Eviction.OS) {
      relation.evictFromBuffers();
      relation.evictFromPageCache();
    }
  }

  private static long buffered(CachedRelation relation) throws SQLException {
    return relation.eviction() == Eviction.OFF ? 0 : relation.buffered();
  }

  private void requireProvable() throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < FIRST_VERSION_TO_EVICT) {
      throw refusal(sql, "PostgreSQL can evict a relation from 17 on. Use -Dplanfacts.version=17.");
    }
    if (!Jdbc.isTrue(
        connection,
        "SELECT current_setting('is_superuser')::bool AND current_setting('track_counts')::bool")) {
      throw refusal(
          sql, "it takes a superuser, and track_counts=on. Connect as one, and leave that on.");
    }
    try (PreparedStatement explain =
        Statements.prepare(connection, "EXPLAIN (COSTS OFF) " + sql.text(), sql.binds())) {
      if (Jdbc.list(explain, row -> row.getString(1)).stream()
          .anyMatch(GATHER.asMatchPredicate())) {
        throw refusal(
            sql,
            "the plan is parallel, and its workers take their counters with them."
                + " Set max_parallel_workers_per_gather=0.");
      }
    }
  }

  private long setting(String name) throws SQLException {
    return Jdbc.number(connection, "SELECT setting FROM pg_settings WHERE name = ?", name);
  }

  private static SetupException refusal(Sql sql, String why) {
    return new SetupException(
        Fact.name(sql.name(), "Cannot prove the cache state " + sql.evictions() + ": " + why));
  }
}
