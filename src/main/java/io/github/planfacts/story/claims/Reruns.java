package io.github.planfacts.story.claims;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanText;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.measuring.Measured;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * Runs measured statements again, for their rows or their times. Each gets the settings that it
 * had, and does without the indexes that were made since. Every run is rolled back.
 */
final class Reruns {
  private static final String SETTINGS =
      """
      SELECT name, current_setting(name) FROM pg_settings
      WHERE context IN ('user', 'superuser') AND name !~ '^(auto_explain[.]|transaction_|seed$)'
      """;
  private static final String INDEXES =
      """
      SELECT indexrelid::text, format('%I.%I', nspname, relname)
      FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
      WHERE indexrelid >= 16384 AND nspname !~ '^pg_toast' AND NOT relispartition
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
      """;

  /** A first run also reads catalog pages, which a later one finds in the session's caches. */
  private static final int CATALOG_BUFFERS = 30;

  private static final double SAME_BUFFERS = 1.1;

  private final Scope scope;
  private final Map<String, State> states = new HashMap<>();
  private final Map<String, Map<String, Long>> rows = new HashMap<>();
  private final Map<Set<String>, Timing> timings = new HashMap<>();

  private record State(Sql sql, Map<String, String> settings, Set<String> indexes) {}

  Reruns(Scope scope) {
    this.scope = scope;
  }

  /** Keeps what later claims need of a statement that has just been measured. */
  void remember(Measured measured, Sql sql, ScriptSessions sessions) throws SQLException {
    Connection connection = sessions.named(measured.session()).connection();
    for (Directive claim : scope.story().directives()) {
      if (!claim.compared().contains(measured.name())) {
        continue;
      }
      if (claim.isTimed() && !states.containsKey(measured.name())) {
        states.put(
            measured.name(),
            new State(
                sql,
                Records.pairs(connection, SETTINGS),
                Records.pairs(connection, INDEXES).keySet()));
      } else if (claim.is(Keyword.SAME_ROWS) && !rows.containsKey(measured.name())) {
        if (changesRows(measured.sql(), measured.explained().plan())) {
          throw claim.error(
              "'%s' changes the database, so its rows cannot be read again. Compare two queries."
                  .formatted(measured.name()));
        }
        rows.put(
            measured.name(),
            Differences.counted(PgSession.borrowing(connection).rowsAsText(measured.sql())));
      }
    }
  }

  static boolean changesRows(Sql sql, Plan plan) {
    Tokens tokens = Tokens.of(sql.text());
    return InnerQuery.of(tokens).size() != tokens.size()
        || plan.nodes().stream().anyMatch(node -> node.is(NodeKind.MODIFY_TABLE));
  }

  Judgement sameRows(Directive claim, Measured under) {
    List<Measured> pair = pair(claim);
    List<Map<String, Long>> results =
        claim.compared().stream().map(name -> rows.getOrDefault(name, Map.of())).toList();
    if (results.stream().allMatch(Map::isEmpty)) {
      throw claim.error(
          "Neither statement gives a row, so they could not differ. Give them rows to find.");
    }
    Optional<String> difference =
        Differences.ofRows(claim.argument(0), results.get(0), claim.argument(1), results.get(1));
    long count = results.get(0).values().stream().mapToLong(Long::longValue).sum();
    String found =
        difference
            .map(sentence -> StringUtils.uncapitalize(StringUtils.chop(sentence)))
            .orElse("both give the same " + Text.counted(count, "row"));
    return scope.judge(claim, under, difference.isEmpty(), found, pair);
  }

  List<Measured> pair(Directive claim) {
    return claim.compared().stream().map(name -> scope.measure(name, claim)).toList();
  }

  /** The two measures that a claim compares, as variants with the names that facts give them. */
  Timing timing(Directive claim, ScriptSessions sessions) throws SQLException {
    Timing timing = timings.get(Set.copyOf(claim.compared()));
    if (timing == null) {
      List<Measured> pair = pair(claim);
      timing =
          Timing.of(variant(pair.get(0), claim, sessions), variant(pair.get(1), claim, sessions));
      timings.put(Set.copyOf(claim.compared()), timing);
    }
    return timing;
  }

  private Variant variant(Measured measured, Directive claim, ScriptSessions sessions)
      throws SQLException {
    Connection connection = sessions.named(measured.session()).connection();
    State then = Objects.requireNonNull(states.get(measured.name()));
    Sql sql = then.sql();
    for (Map.Entry<String, String> now : Records.pairs(connection, SETTINGS).entrySet()) {
      String before = then.settings().getOrDefault(now.getKey(), now.getValue());
      sql = before.equals(now.getValue()) ? sql : sql.with(now.getKey(), before);
    }
    for (Map.Entry<String, String> index : Records.pairs(connection, INDEXES).entrySet()) {
      sql = then.indexes().contains(index.getKey()) ? sql : sql.withoutIndex(index.getValue());
    }
    PgSession db = PgSession.borrowing(connection);
    requireSameWork(measured, db.session().analyze(sql, EvidenceListener.NONE), claim);
    return Variant.of(db, sql);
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
        || (double) Math.max(before, after)
            > SAME_BUFFERS * (double) Math.min(before, after) + CATALOG_BUFFERS) {
      throw claim.error(
          ("Both statements are timed here, in turns, but '%s' no longer does what it did in line %s. Settings and new indexes are undone for it, and nothing else is."
                  + " Measure without an index before you create it, put a change between BEGIN and ROLLBACK, or give each side a table of its own.\nThen, with %s:\n%s\nNow, with %s:\n%s")
              .formatted(
                  measured.name(),
                  measured.place().line(),
                  Text.counted(before, "buffer"),
                  PlanText.of(then),
                  Text.counted(after, "buffer"),
                  PlanText.of(now)));
    }
  }
}
