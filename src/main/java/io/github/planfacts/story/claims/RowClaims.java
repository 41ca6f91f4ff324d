package io.github.planfacts.story.claims;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.measuring.Measured;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * Judges {@code same-rows}. EXPLAIN gives no rows, so a query runs again right after its measure.
 */
final class RowClaims {
  private final Scope scope;
  private final Map<String, Map<String, Long>> rows = new HashMap<>();

  RowClaims(Scope scope) {
    this.scope = scope;
  }

  void remember(Measured measured, ScriptSessions sessions) throws SQLException {
    Optional<Directive> claim =
        scope.story().all(Keyword.SAME_ROWS).stream()
            .filter(each -> each.compared().contains(measured.name()))
            .findFirst();
    if (claim.isEmpty()) {
      return;
    }
    SetupException writes =
        claim
            .get()
            .error(
                "'%s' changes the database, so its rows cannot be read again. Compare two queries that only read."
                    .formatted(measured.name()));
    if (measured.explained().changesRows()) {
      throw writes;
    }
    try {
      PgSession db = PgSession.borrowing(sessions.named(measured.session()).connection());
      rows.put(
          measured.name(),
          Differences.counted(db.rowsAsText(measured.sql().with("transaction_read_only", "on"))));
    } catch (SetupException e) {
      throw e.getCause() instanceof SQLException cause && "25006".equals(cause.getSQLState())
          ? writes
          : e;
    }
  }

  Judgement judge(Directive claim, Measured under) {
    List<Measured> pair = scope.pair(claim);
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
}
