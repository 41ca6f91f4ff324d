package io.github.planfacts.measure.builds;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.measure.pgbench.PgbenchProgram;
import io.github.planfacts.measure.pgbench.PgbenchRun;
import io.github.planfacts.server.Database;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one pgbench script on one server. They use a copy of the database, which is made anew
 * whenever a run has written to it.
 */
public final class ScriptRuns implements AutoCloseable {
  private static final String NEXT_TRANSACTION = "SELECT pg_snapshot_xmax(pg_current_snapshot())";

  private final Side side;
  private final Pgbench script;
  private final PgbenchProgram program;
  private final List<PgbenchRun> runs = new ArrayList<>();
  private @Nullable Database copy;
  private boolean hasWritten;

  public ScriptRuns(Side side, Pgbench script, PgbenchProgram program) {
    this.side = side;
    this.script = script;
    this.program = program;
    for (String setting : side.overriddenSettings()) {
      throw new SetupException(
          "The set-up gives its database a value for %s, so the one that the %s was given would have no effect. Leave one out."
              .formatted(setting, role()));
    }
  }

  public String role() {
    return side.build().role();
  }

  /** Runs the script, and returns the milliseconds that the run took for each transaction. */
  public double run() {
    if (copy == null) {
      copy = side.copy();
    }
    String before = nextTransaction();
    PgbenchRun run = program.run(script, copy, runs.size() + 1, role());
    runs.add(run);
    if (!nextTransaction().equals(before)) {
      hasWritten = true;
      close();
    }
    return 1_000 / run.tps();
  }

  /** Those of the rounds, which leave out the warm-up. */
  public List<PgbenchRun> runs() {
    return runs.subList(1, runs.size());
  }

  public boolean hasWritten() {
    return hasWritten;
  }

  private String nextTransaction() {
    return side.ask(
        "a look at the transactions", connection -> Jdbc.text(connection, NEXT_TRANSACTION));
  }

  @Override
  public void close() {
    if (copy != null) {
      copy.close();
      copy = null;
    }
  }
}
