package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.assertions.checks.BuildChecks;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.measure.builds.Build;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.measure.builds.Side;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.TestServer;
import io.github.planfacts.support.Tpch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How often a build is said to differ from itself. docs/internals.md has its figure. */
class EqualBuildsBenchmark {
  private static final ServerSpec SERVER = ServerSpec.embedded(TestServer.VERSION);
  private static final int COMPARISONS = 100;
  private static final int ANALYSES = 10;

  /**
   * Each comparison starts its servers anew, since a lucky layout of memory lasts as long as a
   * server.
   */
  @Test
  void equalServersSeldomReadFasterOrSlower() {
    List<String> readings = new ArrayList<>();
    int different = 0;
    for (int comparison = 0; comparison < COMPARISONS; comparison++) {
      try (BuildComparison builds = BuildComparison.start(SERVER, SERVER, TestServer.ITEMS)) {
        QueryComparison query =
            builds.compare(Sql.of("SELECT sum(amount) FROM t WHERE k % 3 = 0").named("sum"));
        readings.add(query.noSlower(BuildChecks.MOST_TIME).verdict().toString());
        List<String> rows =
            Stream.of(query.soFar().latency(), query.soFar().planning())
                .map(row -> row.orElseThrow().reading())
                .toList();
        readings.addAll(rows);
        if (rows.contains("faster") || rows.contains("slower")) {
          different++;
          System.out.println(builds);
        }
      }
    }

    Progress.say(
        "BENCHMARK equal servers with a row that reads faster or slower: %s of %s; %s"
            .formatted(
                different,
                COMPARISONS,
                readings.stream()
                    .collect(Collectors.groupingBy(reading -> reading, Collectors.counting()))));
    assertThat(different).isLessThanOrEqualTo(1);
  }

  @Test
  void aBuildHasItsOwnPlansForTpch() {
    try (BuildComparison builds = BuildComparison.start(SERVER, SERVER, new Tpch(0.1))) {
      PerServer<Side> sides = builds.bench().builds().map(Build::seeded);
      List<Sql> queries = new ArrayList<>();
      for (int number = 1; number <= 22; number++) {
        List<Sql> statements = Tpch.query(number);
        statements
            .subList(0, statements.size() - 1)
            .forEach(view -> sides.all().forEach(side -> side.db().execute(view.text())));
        queries.add(statements.get(statements.size() - 1));
      }
      Map<String, List<Long>> counts = new TreeMap<>();
      for (int analysis = 0; analysis < ANALYSES; analysis++) {
        sides.all().forEach(side -> side.db().execute("ANALYZE"));
        count("own statistics", queries, sides, counts);
        builds.bench().alignment().align(sides, false, Configuration.read());
        count("the same statistics", queries, sides, counts);
      }

      Progress.say("BENCHMARK TPC-H's queries that differ after each ANALYZE: " + counts);
      assertThat(counts.get("the same statistics, plans")).containsOnly(0L);
      assertThat(counts.get("the same statistics, costs")).containsOnly(0L);
      assertThat(counts.get("own statistics, costs")).allMatch(count -> count > 0);
    }
  }

  /** The costs are compared too, so that equal plans are no luck. */
  private static void count(
      String when, List<Sql> queries, PerServer<Side> sides, Map<String, List<Long>> counts) {
    List<PerServer<Plan>> plans =
        queries.stream().map(sql -> sides.map(side -> side.db().explain(sql))).toList();
    Map.<String, Function<Plan, Object>>of(
            "plans", Differences::lines, "costs", plan -> plan.root().estimate())
        .forEach(
            (what, figure) ->
                counts
                    .computeIfAbsent(when + ", " + what, unseen -> new ArrayList<>())
                    .add(
                        plans.stream()
                            .filter(all -> Set.copyOf(all.map(figure).all()).size() > 1)
                            .count()));
  }
}
