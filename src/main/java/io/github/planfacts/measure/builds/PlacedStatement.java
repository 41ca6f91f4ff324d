package io.github.planfacts.measure.builds;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.measure.builds.Running.Mode;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.ExplainOption;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.instructions.Callgrind;
import io.github.planfacts.sql.session.Runner;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.sql.statement.StatementKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement in the session where one server is to run it. */
public record PlacedStatement(Side side, Sql sql) {
  /** A write this small would mostly fill a new session's caches, so it is rehearsed first. */
  private static final int SMALL_WRITE_BUFFERS = 1_000;

  /** The rows that one run gave, between the tables as they were before it and after it. */
  record Result(
      Map<String, Checksum> before,
      List<List<@Nullable String>> rows,
      Map<String, Checksum> after) {
    static Result of(Runner.Tryout tryout) {
      return new Result(Map.of(), tryout.rows(), Map.of());
    }
  }

  public boolean hasPlan() {
    return StatementKind.isExplainable(sql);
  }

  /** Whether its text or its plan shows that it writes. A function that it calls may do so too. */
  boolean isDeclaredWrite() {
    return !hasPlan()
        || makesTable()
        || side.db().session().explain(sql, EvidenceListener.NONE).modifiesTable();
  }

  Runner.Tryout tryOut(String obstacle, EvidenceListener listener) {
    return runner(side)
        .tryOut(listener)
        .orElseThrow(
            () ->
                new SetupException(
                    "'%s' cannot be rolled back, and the database cannot be copied for it, since %s. Measure it where that is not so."
                        .formatted(sql.name(), obstacle)));
  }

  /** Runs it once. Only for a write that commits are the tables looked at. */
  Result result(Running running, EvidenceListener listener) {
    if (!running.is(Mode.COMMITTED)) {
      return Result.of(tryOut(running.obstacle(), listener));
    }
    return side.onCopy(
        sql,
        copy ->
            new Result(Checksum.ofTables(copy), runner(copy).commit(), Checksum.ofTables(copy)));
  }

  Optional<Plan> plan(Running running, EvidenceListener listener) {
    if (!hasPlan()) {
      return Optional.empty();
    }
    // EXPLAIN does not count the WAL of a table that the statement makes.
    Sql withWal = makesTable() ? sql : sql.explaining(ExplainOption.WAL);
    return Optional.of(
        switch (running.mode()) {
          case PLANNED -> side.db().session().explain(sql, listener);
          case READ -> side.db().session().analyze(sql, listener);
          case ROLLED_BACK -> side.db().session().analyze(withWal, listener);
          case COMMITTED ->
              side.onCopy(sql, copy -> copy.db().session().analyze(withWal, listener));
        });
  }

  /** The times of all servers are taken on one core, so that none has a better one. */
  public void pin() {
    side.pin();
  }

  /**
   * Times one execution with its commit, on a copy of the database.
   *
   * @param baselines the baseline's plan, so that all servers are warmed alike
   */
  public Duration timeCommitted(Optional<Plan> shown, Optional<Plan> baselines) {
    return side.onCopy(
        sql,
        copy -> {
          copy.pin();
          if (baselines
              .filter(plan -> plan.root().buffers().orElse(0) < SMALL_WRITE_BUFFERS)
              .isPresent()) {
            Optional<Runner.Tryout> unused = runner(copy).tryOut(EvidenceListener.NONE);
          }
          return runner(copy).timeCommitted(shown);
        });
  }

  public double planningMillis() {
    return runner(side).planningMillis();
  }

  Instructions instructions(Running running) {
    side.db().session().requireRows(sql, "Counting instructions");
    return side.db()
        .session()
        .lend(sql, connection -> new Callgrind(connection).count(sql, !running.is(Mode.PLANNED)));
  }

  private boolean makesTable() {
    Tokens tokens = Tokens.of(sql.text());
    return InnerQuery.of(tokens).size() != tokens.size()
        || StatementKind.of(sql) == StatementKind.FILL;
  }

  private Runner runner(Side where) {
    return new Runner(where.db().session(), sql);
  }
}
