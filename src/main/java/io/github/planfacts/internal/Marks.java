package io.github.planfacts.internal;

/** How planfacts knows what it made. */
public final class Marks {
  /** The comment on one of its databases, before the database's name. */
  public static final String DATABASE = "Made by planfacts, which will drop it: ";

  private Marks() {}
}
