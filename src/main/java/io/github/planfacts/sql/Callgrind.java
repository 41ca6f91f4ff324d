package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.ServerShell;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.opentest4j.TestAbortedException;
import org.postgresql.PGStatement;

/** Counts the instructions that the executor spends on a statement, in single-user mode. */
final class Callgrind {
  // A savepoint starts a new count, so that each execution has its own.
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

  // The server does not list an application's own settings, so this looks for their names.
  private static final String OWN_SETTINGS =
      """
      SELECT DISTINCT format('SELECT set_config(%L, %L, false)', name[1], current_setting(name[1]))
      FROM (SELECT ? UNION ALL SELECT concat(prosrc, pg_get_function_sqlbody(oid)) FROM pg_proc WHERE oid >= 16384
            UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE oid >= 16384) AS code(text),
        regexp_matches(text, $$'([a-zA-Z_][a-zA-Z0-9_]*[.][a-zA-Z0-9_.]+)'$$, 'g') AS name
      WHERE current_setting(name[1], true) IS NOT NULL AND name[1] NOT IN (SELECT s.name FROM pg_settings s)
      """;

  private final Connection connection;
  private final String entryPoint;

  Callgrind(Connection connection) {
    this(connection, "standard_ExecutorRun");
  }

  Callgrind(Connection connection, String entryPoint) {
    this.connection = connection;
    this.entryPoint = entryPoint;
  }

  Instructions count(Sql sql) throws SQLException {
    Caches.requirePresentSize(sql);
    ServerShell shell =
        ServerShell.of(connection)
            .orElseThrow(
                () ->
                    new TestAbortedException(
                        "Counting instructions needs a Linux server that planfacts started. Use an embedded one or an installation."));
    if (Scope.isInTransaction(connection)) {
      throw new SetupException(
          "Instructions are counted on a copy of what is committed. End the transaction first.");
    }
    if (!shell.has("valgrind")) {
      throw new TestAbortedException(
          "Counting instructions needs valgrind on the server's PATH. Install it; for a container, in the image.");
    }
    String script = script(sql);
    try (ClusterCopy copy = new ClusterCopy(connection, shell)) {
      copy.fill();
      ServerShell.Result run =
          shell.run(COUNT.formatted(entryPoint, copy.directory(), copy.singleUser()), script);
      if (!run.succeeded()) {
        throw failure(sql, "it failed under callgrind:\n" + Text.withoutPasswords(run.output()));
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
        .explain(sql).nodes().stream()
            .skip(1)
            .anyMatch(node -> node.type().equals("ModifyTable"))) {
      throw failure(
          sql, "a data-modifying CTE can go on after the count ends. Count that change by itself.");
    }
    if (!sql.evictions().values().stream().allMatch(Eviction.OFF::equals)) {
      throw failure(sql, "single-user mode has buffers of its own. Leave out evicting.");
    }
    List<String> lines = new ArrayList<>(Jdbc.texts(connection, SESSION_SETTINGS));
    String statement = withLiterals(sql);
    lines.addAll(Jdbc.texts(connection, OWN_SETTINGS, statement));
    lines.add("BEGIN");
    sql.settings()
        .forEach(
            (name, value) ->
                lines.add(
                    "SELECT set_config(%s, %s, true)"
                        .formatted(Text.literal(name), Text.literal(value))));
    for (String index : sql.hiddenIndexes()) {
      lines.add(Catalog.dropIndex(connection, index));
    }
    for (String table : sql.analyzedTables()) {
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

  /** Single-user mode has no binds. The driver writes each as a literal of its type. */
  private String withLiterals(Sql sql) throws SQLException {
    return Scope.run(
        connection,
        sql,
        scope -> {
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
