package io.github.planfacts.stories.cold;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.junit.Story;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A seeded server for each {@code io_method} of a build, since that setting is fixed at a server's
 * start.
 */
public final class IoMethods implements AutoCloseable {
  private static final Sql METHODS =
      Sql.of("SELECT unnest(enumvals), setting FROM pg_settings WHERE name = 'io_method'");

  private final Map<String, SeededServer> servers = new TreeMap<>();
  private String whyNoUring =
      "This build lacks io_uring, which needs one that is configured --with-liburing.";

  /** The settings of the mail, on a server of the same version as this session's. */
  static ServerSpec asInTheMail(ServerSpec spec, PgSession db) {
    ServerSpec configured = spec.with("data_checksums", "off");
    // 18 has one setting for the number of workers, and 19 a least and a most.
    for (List<Object> row :
        db.rows(Sql.of("SELECT name FROM pg_settings WHERE name ~ '^io_(min_|max_)?workers$'"))) {
      configured = configured.with((String) row.get(0), "12");
    }
    return configured;
  }

  /** Before 18 there is one server, under the name "no io_method". */
  public static IoMethods start(ServerSpec spec, Dataset dataset) {
    IoMethods all = new IoMethods();
    SeededServer first = SeededServer.start(spec, dataset);
    List<List<Object>> methods = first.db().rows(METHODS);
    all.servers.put(methods.isEmpty() ? "no io_method" : (String) methods.get(0).get(1), first);
    try {
      methods.stream()
          .map(row -> (String) row.get(0))
          .filter(method -> !all.servers.containsKey(method))
          .forEach(method -> all.add(spec, method, dataset));
      return all;
    } catch (RuntimeException e) {
      try (all) {
        throw e;
      }
    }
  }

  public Set<String> names() {
    return servers.keySet();
  }

  /** Skips the running test if no server has this method. */
  public PgSession session(String method) {
    assumeTrue(
        servers.containsKey(method),
        method.equals("io_uring") ? whyNoUring : "io_method needs PostgreSQL 18 or later.");
    return servers.get(method).db();
  }

  /** A build can have io_uring where the kernel, or a container's profile, forbids it. */
  private void add(ServerSpec spec, String method, Dataset dataset) {
    try {
      servers.put(method, SeededServer.start(spec.with("io_method", method), dataset));
    } catch (SetupException e) {
      if (!method.equals("io_uring") || !e.getMessage().contains("could not setup io_uring")) {
        throw e;
      }
      whyNoUring = "Left out io_uring, which this system does not allow: " + e.getMessage();
      Story.note(whyNoUring);
    }
  }

  @Override
  public void close() {
    servers.values().forEach(SeededServer::close);
  }
}
