package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.statement.PatternShape;
import io.github.planfacts.suite.judging.FixStatement;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The fixes as a script that can run while the application does. */
final class SqlReport {
  private static final String HEAD =
      """
      -- The fixes that the audit tried, worst first. Read each before it goes into a migration.
      -- CONCURRENTLY lets the application write meanwhile, and cannot run inside a transaction.
      -- If such a statement fails, it leaves an invalid index. Drop that before you try again.
      """;
  private static final String PARTITIONED =
      "-- This table has partitions. Run the statement with CONCURRENTLY on each of those, and then as it stands:\n";
  private static final String HIDDEN =
      "-- Fill in the hidden value, or see it with -Dplanfacts.values=show:\n";

  private SqlReport() {}

  static String of(SuiteResult result) {
    List<FixStatement> all =
        result.problems().stream()
            .flatMap(problem -> FixStatement.in(problem.fix()).stream())
            .toList();
    Set<FixStatement> written = new HashSet<>();
    StringBuilder sql = new StringBuilder(HEAD);
    for (Problem problem : result.problems()) {
      List<FixStatement> own =
          FixStatement.in(problem.fix()).stream()
              .filter(
                  next ->
                      all.stream().noneMatch(wider -> !wider.equals(next) && wider.serves(next)))
              .filter(next -> next.sql().startsWith("ANALYZE") || written.add(next))
              .toList();
      if (!own.isEmpty()) {
        // On one line, so that no name can end the comment.
        sql.append("\n-- " + problem.status() + ": " + Wording.where(problem) + "\n");
        own.forEach(statement -> sql.append(runnable(statement, problem)).append(";\n"));
      }
    }
    return sql.toString();
  }

  /** An index that is made with a hidden value's shape would serve nothing. */
  private static String runnable(FixStatement statement, Problem problem) {
    boolean isPartitioned =
        problem.lead().evidence().partitioned().stream().anyMatch(statement::makesAnIndexOn);
    String sql = isPartitioned ? statement.sql() : statement.concurrently();
    String obstacles =
        (sql.contains(PatternShape.PLAIN) ? HIDDEN : "") + (isPartitioned ? PARTITIONED : "");
    return obstacles.isEmpty() ? sql : obstacles + "-- " + Text.brief(sql, Integer.MAX_VALUE);
  }
}
