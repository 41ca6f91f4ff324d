package io.github.planfacts.sql.cache;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Puts relations in the cache states that a statement asks for, and watches its execution. */
public final class Caches {
  private static final int FIRST_VERSION_TO_EVICT = 17;
  private static final Pattern GATHER = Pattern.compile("\\s*(->\\s+)?Gather( Merge)?");

  private final Connection connection;
  private final Sql sql;
  private final Map<String, Eviction> states;
  private final List<CachedRelation> relations = new ArrayList<>();
  private final long room;

  public Caches(Connection connection, Sql sql, Map<String, Eviction> states) throws SQLException {
    this.connection = connection;
    this.sql = sql;
    this.states = states;
    requireProvable();
    for (Map.Entry<String, Eviction> state : states.entrySet()) {
      relations.add(CachedRelation.of(connection, state.getKey(), state.getValue()));
    }
    List<String> parts = relations.stream().flatMap(relation -> relation.parts().stream()).toList();
    if (Set.copyOf(parts).size() < parts.size()) {
      throw refusal("a relation is named twice, or with its parent. Name it once.");
    }
    this.room = setting("shared_buffers") / 2;
  }

  /** An execution's result and its cache counters. */
  public record Attempt<T>(T result, CacheProof proof) {}

  /**
   * Prepares the caches and runs {@code execution}. If a relation that must be warm is too large to
   * load whole, {@code rehearsal} first runs the same statement to warm it.
   */
  public <T> Attempt<T> attempt(Jdbc.Call<T> execution, Jdbc.Call<?> rehearsal)
      throws SQLException {
    warm(rehearsal);
    List<CacheProof.Use> before = new ArrayList<>();
    for (CachedRelation relation : relations) {
      relation.evict();
      before.add(new CacheProof.Use(relation, relation.buffered(), relation.blocks(), 0, 0));
    }
    DeviceReads deviceBefore = DeviceReads.now(connection);
    if (!deviceBefore.areCounted()) {
      throw refusal("the server's system has no /proc/self/io. Use a server on Linux.");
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
          "the statement never touched %s. Name a table or index that its plan reads."
              .formatted(relation.name()));
    }
    return new CacheProof.Use(
        relation, start.bufferedBefore(), blocks, relation.buffered(), relation.writtenPages());
  }

  /**
   * Warms the relations that are not evicted. This precedes every execution, because the system may
   * drop idle pages at any time.
   */
  private void warm(Jdbc.Call<?> rehearsal) throws SQLException {
    boolean tooLargeToLoad = false;
    for (CachedRelation relation : relations) {
      if (relation.eviction() == Eviction.OFF && relation.pages() <= room) {
        relation.loadIntoBuffers();
      } else if (relation.eviction() == Eviction.OFF) {
        tooLargeToLoad = true;
      }
    }
    if (tooLargeToLoad) { // The statement itself loads just the pages that it needs.
      rehearsal.call();
    }
  }

  private void requireProvable() throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < FIRST_VERSION_TO_EVICT) {
      throw refusal("PostgreSQL can evict a relation from 17 on. Use -Dplanfacts.version=17.");
    }
    if (!Jdbc.isTrue(
        connection,
        "SELECT current_setting('is_superuser')::bool AND current_setting('track_counts')::bool")) {
      throw refusal(
          "it takes a superuser, and track_counts=on. Connect as one, and leave that on.");
    }
    if (states.containsValue(Eviction.OS) && ServerShell.of(connection).isEmpty()) {
      throw refusal(
          "dropping the page cache runs a shell beside the server, which planfacts does only on a Linux server that it started. Use -Dplanfacts.server=embedded or container.");
    }
    try (PreparedStatement explain =
        Statements.prepare(connection, "EXPLAIN (COSTS OFF) " + sql.text(), sql.binds())) {
      if (Jdbc.list(explain, row -> row.getString(1)).stream()
          .anyMatch(GATHER.asMatchPredicate())) {
        throw refusal(
            "the plan is parallel, and its workers take their counters with them."
                + " Set max_parallel_workers_per_gather=0.");
      }
    }
  }

  private long setting(String name) throws SQLException {
    return Jdbc.number(connection, "SELECT setting FROM pg_settings WHERE name = ?", name);
  }

  public SetupException refusal(String why) {
    return new SetupException(
        Fact.name(sql.name(), "Cannot prove the cache state " + states + ": " + why));
  }
}
