package io.github.planfacts.server.ownership;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Drops a server's files from its operating system's page cache. */
public final class PageCache {
  // Covers every segment and fork. The kernel does not drop dirty pages, so each file is synced
  // first.
  private static final String DROP =
      "for f in %s %<s[._]*; do test ! -e $f || { sync $f && dd if=$f iflag=nocache count=0 status=none; } || exit 1; done";

  private PageCache() {}

  /** It is tried, since BusyBox has programs of the same names that cannot do it. */
  public static boolean canBeDropped(Connection connection) throws SQLException {
    Optional<ServerShell> shell = ServerShell.of(connection);
    return shell.isPresent() && drop(shell.get(), "PG_VERSION").succeeded();
  }

  /** The path must hold no user text. */
  public static ServerShell.Result drop(ServerShell shell, String path) throws SQLException {
    return shell.run(DROP.formatted(path));
  }
}
