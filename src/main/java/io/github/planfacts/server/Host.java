package io.github.planfacts.server;

import java.util.Map;

/** Where a running server lives, and how it is let go. */
interface Host extends AutoCloseable {
  /** The database to connect to for creating others. */
  Endpoint endpoint();

  /** {@code embedded}, {@code installation}, {@code container} or {@code external}. */
  String kind();

  /** Whether planfacts started the server, which then ends with this host. */
  boolean isOurs();

  /** What identifies the build, such as an image's digest. */
  Map<String, String> provenance();

  /** Kills the process of a session that planfacts opened, on a server that it started. */
  void kill(long backendPid);

  /** The server's log so far; empty where it cannot be read. */
  String log();

  @Override
  void close();
}
