package io.github.planfacts.story.claims;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.PlanText;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.SourceLine;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.measuring.Measured;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Runs measured statements again for their times. Each gets the settings that it had, and does
 * without the indexes that were made since. Every run is rolled back.
 */
final class Reruns {
  private static final String SETTINGS =
      """
      SELECT name, current_setting(name) FROM pg_settings
      WHERE context IN ('user', 'superuser') AND name !~ '^(auto_explain[.]|transaction_|seed$)'
      UNION SELECT name, coalesce(current_setting(name, true), '') FROM unnest(?::text[]) AS name
      """;
  private static final String INDEXES =
      """
      SELECT indexrelid::text, format('%I.%I', nspname, relname)
      FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
      WHERE indexrelid >= 16384 AND nspname !~ '^pg_toast' AND NOT relispartition
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
      """;

  private static final String HAS_DEFERRED =
      "SELECT EXISTS (SELECT FROM pg_trigger WHERE tginitdeferred)";

  /** A first run also reads catalog pages, which a later one finds in the session's caches. */
  private static final int CATALOG_BUFFERS = 30;

  private static final double SAME_BUFFERS = 1.1;

  private final Scope scope;
  private final boolean isTimed;
  private final Map<String, State> states = new HashMap<>();
  private final Map<Set<String>, Timing> timings = new HashMap<>();

  private final ChangeLog log = new ChangeLog();

  private record State(
      Sql sql,
      Map<String, String> settings,
      Map<String, String> indexes,
      Set<ChangeLog.Change> changes) {}

  Reruns(Scope scope) {
    this.scope = scope;
    this.isTimed = scope.story().directives().stream().anyMatch(Directive::isTimed);
  }

  void onOtherStatement(ScriptStatement statement, String session) {
    if (isTimed) {
      log.add(statement, session);
    }
  }

  /** Keeps what later claims need of a statement that has just been measured. */
  void remember(Measured measured, Sql sql, ScriptSessions sessions) throws SQLException {
    Connection connection = sessions.named(measured.session()).connection();
    if (measured.explained().changesRows()) {
      log.add(measured.place(), measured.session());
    }
    if (scope.story().directives().stream()
        .anyMatch(claim -> claim.isTimed() && claim.compared().contains(measured.name()))) {
      states.put(
          measured.name(),
          new State(sql, settings(connection), Records.pairs(connection, INDEXES), log.now()));
    }
  }

  /** The two measures that a claim compares, as variants with the names that facts give them. */
  Timing timing(Directive claim, ScriptSessions sessions) throws SQLException {
    List<Measured> pair = scope.pair(claim);
    for (Measured measured : pair) {
      requireSameDatabase(measured, pair, claim, sessions.named(measured.session()).connection());
    }
    Timing timing = timings.get(Set.copyOf(claim.compared()));
    if (timing == null) {
      timing =
          Timing.of(variant(pair.get(0), claim, sessions), variant(pair.get(1), claim, sessions));
      timings.put(Set.copyOf(claim.compared()), timing);
    }
    return timing;
  }

  private Variant variant(Measured measured, Directive claim, ScriptSessions sessions)
      throws SQLException {
    Connection connection = sessions.named(measured.session()).connection();
    State then = stateOf(measured);
    Sql sql = then.sql();
    for (Map.Entry<String, String> now : settings(connection).entrySet()) {
      String before =
          then.settings()
              .getOrDefault(
                  now.getKey(),
                  List.of(log.customSettings()).contains(now.getKey()) ? "" : now.getValue());
      sql = before.equals(now.getValue()) ? sql : sql.with(now.getKey(), before);
    }
    for (Map.Entry<String, String> index : Records.pairs(connection, INDEXES).entrySet()) {
      sql = then.indexes().containsKey(index.getKey()) ? sql : sql.withoutIndex(index.getValue());
    }
    PgSession db = PgSession.borrowing(connection);
    requireSameWork(measured, db.session().analyze(sql, EvidenceListener.NONE), claim);
    return Variant.of(db, sql);
  }

  private State stateOf(Measured measured) {
    return Objects.requireNonNull(states.get(measured.name()));
  }

  private Map<String, String> settings(Connection connection) throws SQLException {
    return Records.pairs(connection, SETTINGS, (Object) log.customSettings());
  }

  /** A trigger, a constraint or a function can change a time, and leave no trace in the plan. */
  private void requireSameDatabase(
      Measured measured, List<Measured> pair, Directive claim, Connection connection)
      throws SQLException {
    State then = stateOf(measured);
    String why =
        "Both statements are timed here, in turns, so the database must still be as '%s' found it. "
            .formatted(measured.name());
    Optional<SourceLine> change =
        log.since(then.changes(), measured.session())
            .filter(place -> pair.stream().noneMatch(own -> own.place().equals(place)))
            .findFirst();
    if (change.isPresent()) {
      throw claim.error(
          why
              + "The statement at %s makes a difference that cannot be undone. Give each side a table or function of its own, and make both before the first measure."
                  .formatted(change.get()));
    }
    Set<String> present = Records.pairs(connection, INDEXES).keySet();
    for (Map.Entry<String, String> index : then.indexes().entrySet()) {
      if (!present.contains(index.getKey())) {
        throw claim.error(
            why
                + "The index %s is gone. Measure without it first, and then create it."
                    .formatted(index.getValue()));
      }
    }
    if (measured.explained().changesRows() && Jdbc.isTrue(connection, HAS_DEFERRED)) {
      throw claim.error(
          "A timed change is rolled back, so its commit is not timed, and here a deferred constraint acts at the commit. Make the constraint immediate, or time this in Java as an action.");
    }
  }

  /** A time stands for the measure only if the statement still does what it did then. */
  private static void requireSameWork(Measured measured, Plan now, Directive claim) {
    Plan then = measured.explained().plan();
    if (!then.isExecuted()) {
      throw claim.error(
          "'%s' was only planned, so it has no time. Take its EXPLAIN away, or add ANALYZE."
              .formatted(measured.name()));
    }
    long before = then.root().buffers().orElse(0);
    long after = then.root().buffers().isEmpty() ? 0 : now.root().buffers().orElse(0);
    if (!then.shape().equals(now.shape())
        || !then.root().actualRows().equals(now.root().actualRows())
        || fetchesFromHeap(then) != fetchesFromHeap(now)
        || (double) Math.max(before, after)
            > SAME_BUFFERS * (double) Math.min(before, after) + CATALOG_BUFFERS) {
      throw claim.error(
          "Both statements are timed here, in turns, but '%s' no longer does what it did in line %s. Put a measured change between BEGIN and ROLLBACK, and run VACUUM and ANALYZE before the first measure.\nThen, with %s:\n%s\nNow, with %s:\n%s"
              .formatted(
                  measured.name(),
                  measured.place().line(),
                  Text.counted(before, "buffer"),
                  PlanText.of(then),
                  Text.counted(after, "buffer"),
                  PlanText.of(now)));
    }
  }

  private static boolean fetchesFromHeap(Plan plan) {
    return plan.nodes().stream().anyMatch(node -> Counter.HEAP_FETCHES.of(node).orElse(0) > 0);
  }
}
