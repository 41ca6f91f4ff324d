package io.github.planfacts.stories;

import io.github.planfacts.junit.Story;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;

/** The precondition of every "before VACUUM". */
public final class VisibilityMap {
  private VisibilityMap() {}

  /** Undoes what VACUUM marked. */
  public static void clear(PgSession db, PostgresServer server, String table) {
    server.require(Capability.SUPERUSER);
    db.execute("CREATE EXTENSION IF NOT EXISTS pg_visibility");
    db.execute("SELECT pg_truncate_visibility_map(?::regclass)", table);
  }

  /** Checks that no page is marked all-visible, first undoing the marks where reads set them. */
  public static void requireEmpty(PgSession db, PostgresServer server, String table) {
    if (server.has(Capability.READS_SET_VISIBILITY_MAP)) {
      clear(db, server, table);
      Story.note(
          "On this version the warm-up marks pages all-visible, so the map was emptied after it.");
    }
    Story.require(
        db.number("SELECT pg_relation_size(?::regclass, 'vm')", table) == 0,
        table + " has a visibility map already, so there is no 'before VACUUM' left to measure.");
  }
}
