package io.github.planfacts.sql.instructions;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.Catalog;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Conditions;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.postgresql.PGStatement;
import org.postgresql.core.BaseConnection;

/** Counts the instructions that the executor spends on a statement, in single-user mode. */
public final class Callgrind {
  // Callgrind starts a new count at each SAVEPOINT, so each execution is counted separately.
  private static final String COUNT =
      """
      valgrind -q --tool=callgrind --vgdb=no --toggle-collect=%s --dump-before=DefineSavepoint \
      --callgrind-out-file="$PWD/%s/counts" %s >/dev/null\
      """;
  private static final String END = ";\n\n";
  private static final String TOTALS = "grep -h ^totals: %1$s/counts.2 %1$s/counts";
  private static final Pattern BOTH_COUNTS =
      Pattern.compile("totals: ([1-9]\\d*)\ntotals: ([1-9]\\d*)");
  private static final String SESSION_SETTINGS =
      """
      SELECT format('SELECT set_config(%L, %L, false)', name, current_setting(name)) FROM pg_settings
      WHERE context IN ('user', 'superuser') AND name !~ '^transaction_|_timeout$|_preload_libraries$'
        AND source IN ('command line', 'configuration file', 'client', 'session',
                       'global', 'database', 'user', 'database user')
      """;

  // pg_settings omits an application's custom settings, so this looks for their names in the
  // statement, functions and rules.
  private static final String OWN_SETTINGS =
      """
      SELECT DISTINCT format('SELECT set_config(%L, %L, false)', name[1], current_setting(name[1]))
      FROM (SELECT ? UNION ALL SELECT concat(prosrc, pg_get_function_sqlbody(oid)) FROM pg_proc WHERE oid >= 16384
            UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE oid >= 16384) AS code(text),
        regexp_matches(text, $$'([a-zA-Z_][a-zA-Z0-9_]*[.][a-zA-Z0-9_.]+)'$$, 'g') AS name
      WHERE current_setting(name[1], true) IS NOT NULL AND name[1] NOT IN (SELECT s.name FROM pg_settings s)
      """;

  private final BaseConnection connection;
  private final String entryPoint;

  public Callgrind(BaseConnection connection) {
    this(connection, "standard_ExecutorRun");
  }

  public Callgrind(BaseConnection connection, String entryPoint) {
    this.connection = connection;
    this.entryPoint = entryPoint;
  }

  public Instructions count(Sql sql) throws SQLException {

    ServerShell shell =
        ServerShell.of(connection)
            .orElseThrow(
                () ->
                    TestSignals.skip(
                        "Counting instructions needs a Linux server that planfacts started. Use an embedded one or an installation."));
    if (Subtransaction.isInTransaction(connection)) {
      throw new SetupException(
          "Instructions are counted on a copy of what is committed. End the transaction first.");
    }
    if (!shell.has("valgrind")) {
      throw TestSignals.skip(
          "Counting instructions needs valgrind on the server's PATH. Install it; for a container, in the image.");
    }
    String script = script(sql);
    try (ClusterCopy copy = new ClusterCopy(connection, shell)) {
      copy.fill();
      ServerShell.Result run =
          shell.run(COUNT.formatted(entryPoint, copy.directory(), copy.singleUser()), script);
      if (!run.succeeded()) {
        throw failure(sql, "it failed under callgrind:\n" + Passwords.masked(run.output()));
      }
      ServerShell.Result totals = shell.run(TOTALS.formatted(copy.directory()));
      Matcher counts = BOTH_COUNTS.matcher(totals.output());
      if (!totals.succeeded() || !counts.matches()) {
        throw failure(
            sql,
            "callgrind counted none. The executable must have the symbols %s and DefineSavepoint, and the statement must reach the executor."
                .formatted(entryPoint));
      }
      return new Instructions(Long.parseLong(counts.group(1)), Long.parseLong(counts.group(2)));
    }
  }

  private String script(Sql sql) throws SQLException {
    if (new Explainer(connection)
        .explain(sql, false).nodes().stream()
            .skip(1)
            .anyMatch(node -> node.is(NodeKind.MODIFY_TABLE))) {
      throw failure(
          sql, "a data-modifying CTE can go on after the count ends. Count that change by itself.");
    }
    if (!sql.conditions().evictions().values().stream().allMatch(Eviction.OFF::equals)) {
      throw failure(sql, "single-user mode has buffers of its own. Leave out evicting.");
    }
    List<String> lines = new ArrayList<>(Jdbc.texts(connection, SESSION_SETTINGS));
    String statement = withLiterals(sql);
    lines.addAll(Jdbc.texts(connection, OWN_SETTINGS, statement));
    lines.add("BEGIN");
    Conditions conditions = sql.conditions();
    conditions
        .settings()
        .forEach(
            (name, value) ->
                lines.add(
                    "SELECT set_config(%s, %s, true)"
                        .formatted(Quoting.literal(name), Quoting.literal(value))));
    for (String index : conditions.dropped()) {
      lines.add(Catalog.dropIndex(connection, index));
    }
    for (String table : conditions.analyzed()) {
      lines.add("ANALYZE " + Catalog.resolve(connection, table));
    }
    lines.addAll(
        List.of("SAVEPOINT warm", statement, "ROLLBACK TO warm", "SAVEPOINT counted", statement));
    if (lines.stream().anyMatch(line -> line.strip().contains(END))) {
      throw failure(
          sql, "single-user mode ends it at a semicolon before an empty line. Take that out.");
    }
    return lines.stream().map(line -> line.strip() + "\n" + END).collect(Collectors.joining());
  }

  /**
   * Returns the statement with its binds as typed literals, because single-user mode has no binds.
   */
  private String withLiterals(Sql sql) throws SQLException {
    return Trial.ofPlan(
        connection,
        sql,
        trial -> {
          if (!sql.binds().isEmpty()
              && Jdbc.text(connection, "SHOW plan_cache_mode").equals("force_generic_plan")) {
            throw failure(
                sql,
                "its binds become literals, which gives no generic plan. Unset plan_cache_mode.");
          }
          try (PreparedStatement statement =
              Statements.prepare(connection, sql.text(), sql.binds())) {
            return statement.unwrap(PGStatement.class).toString();
          }
        });
  }

  private static SetupException failure(Sql sql, String why) {
    return new SetupException(
        Fact.name(sql.name(), "Cannot count the statement's instructions: " + why));
  }
}
