package io.github.planfacts.sql;

import java.util.Locale;

/** How far a relation's pages are from a statement that starts. See {@link Sql#evicting}. */
public enum Eviction {
  /** Warm: in shared buffers as far as they fit, and otherwise in the page cache. */
  OFF,
  /** Out of shared buffers, and in the operating system's page cache. */
  PG,
  /** Out of both, so that they come from the storage device. */
  OS;

  /** In lower case, as tables and messages show it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
