package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Criterion;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.sql.catalog.TableFactsReader;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Asks the database what a plan does not tell. Each question is rolled back, and one that is
 * refused has no answer.
 */
public record Survey(BaseConnection connection) {
  private static final String SIZE =
      """
      SELECT coalesce(sum(pages), 0), coalesce(sum(greatest(reltuples, 0)), 0),
        coalesce(bool_or(reltuples < 0 OR relpages <> pages OR pg_stat_get_mod_since_analyze(oid) > 0), false),
        coalesce(sum(pg_relation_size(nullif(reltoastrelid, 0))), 0) / current_setting('block_size')::int
      FROM pg_class, LATERAL (SELECT pg_relation_size(oid) / current_setting('block_size')::int) AS size(pages)
      WHERE relkind IN ('r', 'm') AND oid = ANY (ARRAY(SELECT ?::oid UNION SELECT relid FROM pg_partition_tree(?::oid)))
      """;

  /** A table with all its partitions. Its rows are those that were last counted. */
  record Size(double pages, double rows, boolean hasChanged, double toastPages) {}

  Size size(TableFacts table) throws SQLException {
    return Jdbc.list(
            connection,
            row ->
                new Size(row.getDouble(1), row.getDouble(2), row.getBoolean(3), row.getDouble(4)),
            SIZE,
            table.rootOid(),
            table.rootOid())
        .get(0);
  }

  /** The facts of the scans' tables, with the columns and functions that the nodes mention. */
  List<TableFacts> tables(List<PlanNode> scans, Stream<PlanNode> nodes) throws SQLException {
    Set<String> words =
        nodes
            .flatMap(
                node ->
                    Stream.of(
                            "Filter",
                            "Index Cond",
                            "Recheck Cond",
                            "Join Filter",
                            "Hash Cond",
                            "Merge Cond",
                            "Sort Key",
                            node.type().equals("Aggregate") ? "Output" : "")
                        .flatMap(key -> PlanTree.texts(node, key).stream()))
            .distinct()
            .flatMap(text -> TableFactsReader.wordsIn(ExpressionParser.parse(text)))
            .collect(Collectors.toSet());
    return TableFactsReader.read(
        connection, values(scans, "Relation Name"), values(scans, "Schema"), words);
  }

  private static Set<String> values(List<PlanNode> scans, String key) {
    return scans.stream().flatMap(scan -> scan.text(key).stream()).collect(Collectors.toSet());
  }

  /**
   * Gives each test of a filter its own share of the rows, so that the rules can tell which of
   * several does the discarding. A test that cannot be run by itself gets what the others leave
   * unexplained.
   *
   * @param counts whether to count the rows, or only to ask the planner
   */
  public Suspect withShares(Waste waste, boolean counts) throws SQLException {
    Suspect suspect = waste.suspect();
    List<Criterion> tests =
        suspect.discarding().stream().filter(test -> test.place() != Criterion.Place.JOIN).toList();
    List<Criterion> runnable = tests.stream().filter(test -> standsAlone(test, suspect)).toList();
    if (tests.size() < 2 || runnable.isEmpty()) {
      return suspect;
    }
    String rows =
        suspect.table().rootSql()
            + " WHERE "
            + conjunction(
                suspect.criteria().stream()
                    .filter(
                        test -> test.place() == Criterion.Place.INDEX && standsAlone(test, suspect))
                    .map(Criterion::clause));
    List<String> conditions =
        Stream.concat(Stream.of("true"), runnable.stream().map(test -> wholeRange(test, runnable)))
            .distinct()
            .toList();
    Optional<List<Double>> passing =
        counts
            ? numbers(
                conditions.stream()
                    .map("count(*) FILTER (WHERE %s)"::formatted)
                    .collect(Collectors.joining(", ", "SELECT ", " FROM " + rows)))
            : estimates(rows, conditions);
    if (passing.isEmpty()) {
      return suspect;
    }
    Map<Criterion, Double> shares = new HashMap<>();
    List<Double> ofConditions =
        passing.get().stream()
            .map(count -> Math.max(0.5, count) / Math.max(0.5, passing.get().get(0)))
            .toList();
    runnable.forEach(
        test -> shares.put(test, ofConditions.get(conditions.indexOf(wholeRange(test, runnable)))));
    double rest =
        Math.min(
            1,
            waste.passing()
                / ofConditions.stream().reduce(1.0, (product, share) -> product * share));
    return suspect.withCriteria(
        suspect.criteria().stream()
            .map(
                test ->
                    tests.contains(test) ? test.withShare(shares.getOrDefault(test, rest)) : test)
            .toList());
  }

  /** Either end of a narrow range may let half the rows pass. */
  private static String wholeRange(Criterion test, List<Criterion> all) {
    return conjunction(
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
  private static boolean standsAlone(Criterion test, Suspect suspect) {
    return !test.clause().tree().hasUnknownValue()
        && suspect.table().volatileFunctionIn(test.clause().tree()).isEmpty()
        && !suspect.isOfPolicy(test);
  }

  static String conjunction(Stream<Clause> clauses) {
    return Stream.concat(Stream.of("true"), clauses.map(Clause::sql))
        .collect(Collectors.joining(") AND (", "(", ")"));
  }

  /** The one row of a query. */
  Optional<List<Double>> numbers(String query) throws SQLException {
    return ask(
        query,
        row -> {
          List<Double> numbers = new ArrayList<>();
          for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            numbers.add(row.getDouble(column));
          }
          return numbers;
        });
  }

  Optional<Double> estimate(String query) throws SQLException {
    return ask(
        "EXPLAIN (FORMAT JSON) " + query,
        row -> Plan.fromJson(row.getString(1)).root().number("Plan Rows").orElseThrow());
  }

  private Optional<List<Double>> estimates(String rows, List<String> conditions)
      throws SQLException {
    List<Double> estimates = new ArrayList<>();
    for (String condition : conditions) {
      estimate("SELECT FROM " + rows + " AND (" + condition + ")").ifPresent(estimates::add);
    }
    return Optional.of(estimates).filter(all -> all.size() == conditions.size());
  }

  private <T> Optional<T> ask(String query, Jdbc.RowReader<T> reader) throws SQLException {
    return Subtransaction.attempt(
        connection,
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(query);
            return Jdbc.rowsOf(statement, reader).get(0);
          }
        });
  }
}
