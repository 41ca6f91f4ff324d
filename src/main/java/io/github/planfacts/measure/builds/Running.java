package io.github.planfacts.measure.builds;

import io.github.planfacts.sql.Sql;
import java.util.Optional;

/**
 * How a statement is run for its measurements.
 *
 * @param obstacle why a write cannot commit, or else the empty string
 */
public record Running(Mode mode, String obstacle) {
  /** What becomes of each execution. */
  public enum Mode {
    /** There is none, since the statement is only planned. */
    PLANNED,
    /** It changes nothing. */
    READ,
    /** It commits, on a copy of the database that is made for it. */
    COMMITTED,
    /** It writes, and is rolled back. */
    ROLLED_BACK
  }

  static Running as(Mode mode) {
    return new Running(mode, "");
  }

  static Running ofWrite(Side side, Sql sql) {
    return (sql.conditions().areSettingsAlone()
            ? side.obstacleToCopy()
            : Optional.of("it has a condition that takes a transaction"))
        .map(obstacle -> new Running(Mode.ROLLED_BACK, obstacle))
        .orElse(as(Mode.COMMITTED));
  }

  public boolean is(Mode other) {
    return mode == other;
  }

  public boolean writes() {
    return is(Mode.COMMITTED) || is(Mode.ROLLED_BACK);
  }
}
