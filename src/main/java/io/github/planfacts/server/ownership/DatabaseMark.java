package io.github.planfacts.server.ownership;

/** Marks the databases that planfacts created, to tell them from all others. */
public final class DatabaseMark {
  /** The start of the comment on such a database. The database's name follows it. */
  public static final String COMMENT = "Made by planfacts, which will drop it: ";

  private DatabaseMark() {}
}
