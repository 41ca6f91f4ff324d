package io.github.planfacts.sql;

import io.github.planfacts.Internal;

/** An option of EXPLAIN that a statement can ask for, with {@link Sql#explaining}. */
public enum ExplainOption {
  /** Counts the WAL that the execution writes. */
  WAL(13),
  /** Tells the memory that planning takes, from PostgreSQL 17. */
  MEMORY(17),
  /** Turns the rows into text as for a client, and tells their size, from PostgreSQL 17. */
  SERIALIZE(17);

  private final int firstVersion;

  ExplainOption(int firstVersion) {
    this.firstVersion = firstVersion;
  }

  @Internal
  public boolean existsIn(int majorVersion) {
    return majorVersion >= firstVersion;
  }
}
