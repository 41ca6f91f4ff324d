package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.expression.Clause;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives each test of a filter its own share of the rows, so that the rules can tell which of
 * several does the discarding. A test that cannot be run by itself gets what the others leave
 * unexplained.
 *
 * @param counts whether to count the rows, or only to ask the planner
 */
public record FilterShares(DatabaseQuestions database, boolean counts) {
  public Waste addTo(Waste waste) throws SQLException {
    TableScan scan = waste.scan();
    List<Criterion> tests =
        scan.discarding().stream().filter(test -> test.place() != Criterion.Place.JOIN).toList();
    List<Criterion> runnable = tests.stream().filter(test -> standsAlone(test, scan)).toList();
    if (tests.size() < 2 || runnable.isEmpty()) {
      return waste;
    }
    Stream<Criterion> searched =
        scan.criteria().stream()
            .filter(test -> test.place() == Criterion.Place.INDEX && standsAlone(test, scan));
    String rows =
        scan.table().rootSql() + " WHERE " + Clause.conjunction(searched.map(Criterion::clause));
    List<String> conditions =
        Stream.concat(Stream.of("true"), runnable.stream().map(test -> wholeRange(test, runnable)))
            .distinct()
            .toList();
    List<Double> passing = counts ? counted(rows, conditions) : estimated(rows, conditions);
    if (passing.size() < conditions.size()) {
      return waste;
    }
    List<Double> shares =
        passing.stream()
            .map(count -> Math.max(0.5, count) / Math.max(0.5, passing.get(0)))
            .toList();
    double explained = shares.stream().reduce(1.0, (product, share) -> product * share);
    Map<Criterion, Double> known = new HashMap<>();
    tests.forEach(test -> known.put(test, Math.min(1, waste.passing() / explained)));
    runnable.forEach(
        test -> known.put(test, shares.get(conditions.indexOf(wholeRange(test, runnable)))));
    return waste.with(
        scan.withCriteria(
            scan.criteria().stream()
                .map(test -> test.withShare(known.getOrDefault(test, test.share())))
                .toList()));
  }

  /** Either end of a narrow range may let half the rows pass. */
  private static String wholeRange(Criterion test, List<Criterion> all) {
    return Clause.conjunction(
        all.stream()
            .filter(
                other ->
                    other.equals(test)
                        || (test.kind() == Criterion.Kind.RANGE
                            && other.kind() == test.kind()
                            && other.key().equals(test.key())))
            .map(Criterion::clause));
  }

  /** A policy's test would pass every row that the role can see. */
  private static boolean standsAlone(Criterion test, TableScan scan) {
    return !test.clause().tree().hasUnknownValue()
        && scan.table().volatileFunctionIn(test.clause().tree()).isEmpty()
        && !scan.isOfPolicy(test);
  }

  private List<Double> counted(String rows, List<String> conditions) throws SQLException {
    return database
        .numbers(
            conditions.stream()
                .map("count(*) FILTER (WHERE %s)"::formatted)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + rows)))
        .orElse(List.of());
  }

  private List<Double> estimated(String rows, List<String> conditions) throws SQLException {
    List<Double> estimates = new ArrayList<>();
    for (String condition : conditions) {
      database
          .estimate("SELECT FROM " + rows + " AND (" + condition + ")")
          .ifPresent(estimates::add);
    }
    return estimates;
  }
}
