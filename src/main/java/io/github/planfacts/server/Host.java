package io.github.planfacts.server;

import java.util.Map;
import java.util.Optional;

/**
 * Where a running server is. Closing it stops a server that planfacts started.
 *
 * @param kind embedded, installation, source, container or external
 * @param endpoint the database to connect to for creating others
 * @param provenance the details that identify the build, such as an image's digest
 * @param control present if planfacts started the server
 */
record Host(
    String kind, Endpoint endpoint, Map<String, String> provenance, Optional<Control> control)
    implements AutoCloseable {

  /** What only the one who started a server may do with it. */
  interface Control {
    /** Kills the process of a session that planfacts opened. */
    void kill(long backendPid);

    /** Returns the server's log so far, or an empty string if it cannot be read. */
    String log();

    void stop();
  }

  boolean isOurs() {
    return control.isPresent();
  }

  @Override
  public void close() {
    control.ifPresent(Control::stop);
  }
}
