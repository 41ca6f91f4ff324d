package io.github.planfacts.sql.instructions;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.Catalog;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.session.SessionReplay;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Conditions;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.postgresql.PGStatement;
import org.postgresql.core.BaseConnection;

/** Counts the instructions that a statement takes, in single-user mode. */
public final class Callgrind {
  // Callgrind starts a new count at each SAVEPOINT, so each execution is counted separately. It
  // may use the server's cores, even if the session that starts it is pinned to one.
  private static final String COUNT =
      """
      cores=$(taskset -p "$(head -n 1 postmaster.pid)" 2>/dev/null); ${cores:+taskset ${cores##* }} \
      valgrind -q --tool=callgrind --vgdb=no --dump-before=DefineSavepoint --compress-strings=no --compress-pos=no \
      --callgrind-out-file="$PWD/%s/counts" %s >/dev/null\
      """;
  private static final String END = ";\n\n";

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
    return count(sql, true);
  }

  /** Counts it, or only its planning. */
  public Instructions count(Sql sql, boolean executes) throws SQLException {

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
    String script = script(sql, executes);
    try (ClusterCopy copy = new ClusterCopy(connection, shell)) {
      copy.fill();
      ServerShell.Result run =
          shell.run(COUNT.formatted(copy.directory(), copy.singleUser()), script);
      if (!run.succeeded()) {
        throw failure(sql, "it failed under callgrind:\n" + Passwords.masked(run.output()));
      }
      List<Profile> runs = new ArrayList<>();
      // A rollback to a savepoint sets that anew, and so may make a dump that has no statement.
      for (String dump : List.of("counts.2", "counts.3", "counts.4")) {
        Profile profile =
            Profile.parse(shell.run("cat " + copy.directory() + "/" + dump).output(), entryPoint);
        if ((executes ? profile.execution() : profile.planning()).isPresent()) {
          runs.add(profile);
        }
      }
      if (runs.size() != 2) {
        throw failure(
            sql,
            "callgrind counted none. The executable must have the symbols %s and DefineSavepoint, and the statement must reach the %s."
                .formatted(entryPoint, executes ? "executor" : "planner"));
      }
      return new Instructions(runs.get(0), runs.get(1));
    }
  }

  private String script(Sql sql, boolean executes) throws SQLException {
    if (new Explainer(connection).explain(sql, false).writesBelowRoot()) {
      throw failure(
          sql, "a data-modifying CTE can go on after the count ends. Count that change by itself.");
    }
    if (!sql.conditions().evictions().values().stream().allMatch(Eviction.OFF::equals)) {
      throw failure(sql, "single-user mode has buffers of its own. Leave out evicting.");
    }
    String statement = (executes ? "" : "EXPLAIN ") + withLiterals(sql);
    List<String> lines = new ArrayList<>(SessionReplay.of(connection, statement));
    lines.add("SET seed = 0"); // Otherwise a statement with random() would not repeat its count.
    lines.add("BEGIN");
    lines.add("SET CONSTRAINTS ALL IMMEDIATE"); // No commit will run a deferred trigger.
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
        List.of(
            "SAVEPOINT warm",
            statement,
            "ROLLBACK TO warm",
            "SAVEPOINT counted",
            statement,
            "SAVEPOINT done"));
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
