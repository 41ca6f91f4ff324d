package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.core.BaseConnection;

/**
 * Audits each example on a server, where its fix must work, and must give plans that say what the
 * saved ones do. With {@code -Drules.save} it replaces those.
 */
class RulesCheck extends OnShop {
  private static final List<SavedPlans> RECORDED = new ArrayList<>();

  /** What a test rolls back still leaves dead rows, which would change the next one's plans. */
  @Override
  @AfterEach
  void rollBack() {
    super.rollBack();
    dropDatabase();
    createDatabase();
  }

  @AfterAll
  static void save() throws IOException {
    if (System.getProperty("rules.save") != null) {
      SavedPlans.write(RECORDED);
    }
  }

  @ParameterizedTest
  @MethodSource("io.github.planfacts.audit.RuleExample#all")
  void theFindingAndItsFix(RuleExample example) throws SQLException {
    setUp(example);

    if (example.isHealthy()) {
      assertThat(findings(example.statement())).isEmpty();
      return;
    }
    Finding finding = assertFinds(example.cause(), example.statement());
    assertThat(finding.toString()).contains(example.says());
    if (example.fix().equals("rewrite")) {
      assertThat(finding.fix()).isEmpty();
      assertThat(finding.toString()).contains("This was not tried.");
    } else if (!example.fix().isEmpty()) {
      assertThat(finding.fix().orElseThrow().replace('\n', ' ')).isEqualTo(example.fix());
    }
  }

  @ParameterizedTest
  @MethodSource("io.github.planfacts.audit.RuleExample#all")
  void thePlansOfToday(RuleExample example) throws SQLException {
    db.execute("LOAD 'auto_explain'; SET LOCAL max_parallel_workers_per_gather = 0");
    Stream.of("analyze", "buffers", "verbose", "nested_statements")
        .forEach(option -> db.execute("SET LOCAL auto_explain.log_" + option + " = on"));
    db.execute(
        "SET LOCAL auto_explain.log_format = json; SET LOCAL auto_explain.log_level = notice");
    db.execute("SET LOCAL auto_explain.log_min_duration = 0");
    setUp(example);
    Sql sql = sql(example.statement());

    db.session()
        .lend(
            sql,
            connection -> {
              SavedPlans plans =
                  SavedPlans.recording(
                      example, plansOf(sql, connection), new ServerQuestions(connection));
              RECORDED.add(plans);
              example.assertFits(plans.diagnoses(example.statement()));
              return plans;
            });
  }

  /** Its own, and those of the statements that it sets off. */
  private static List<String> plansOf(Sql sql, BaseConnection connection) throws SQLException {
    return Subtransaction.run(
        connection,
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute("EXPLAIN (ANALYZE, BUFFERS, VERBOSE, FORMAT JSON) " + sql.text());
            List<String> plans = new ArrayList<>(Jdbc.rowsOf(statement, row -> row.getString(1)));
            for (SQLWarning next = statement.getWarnings();
                next != null;
                next = next.getNextWarning()) {
              plans.add(next.getMessage().substring(next.getMessage().indexOf('{')));
            }
            return plans.stream()
                .filter(plan -> !Plan.fromJson(plan).queryText().startsWith("EXPLAIN"))
                .toList();
          }
        });
  }

  private void setUp(RuleExample example) {
    switch (example.table()) {
      case "elsewhere" -> use(ELSEWHERE);
      case "log" -> useFortyPartitions("log");
      case "log elsewhere" -> useFortyPartitions("\"Other Schema\".log");
      default -> use(example.table());
    }
    execute(example.setUp().replace("$ordinary", ""));
    if (example.setUp().endsWith("$ordinary")) {
      becomeOrdinary();
    }
  }

  /** Each holds 500 hours. */
  private void useFortyPartitions(String table) {
    use(table);
    execute(
        """
        CREATE TABLE $t (LIKE items) PARTITION BY RANGE (at);
        DO $$ BEGIN FOR i IN 0..40 LOOP
          EXECUTE format('CREATE TABLE $t_%s PARTITION OF $t FOR VALUES FROM (%L) TO (%L)',
            i, timestamptz '2020-01-01 UTC' + i * interval '500 h', timestamptz '2020-01-01 UTC' + (i + 1) * interval '500 h');
        END LOOP; END $$;
        INSERT INTO $t TABLE items; CREATE INDEX ON $t (id); ANALYZE $t
        """);
  }
}
