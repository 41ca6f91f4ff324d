package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.Versions;
import io.github.planfacts.internal.standin.Furnishing;
import io.github.planfacts.internal.standin.Review;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * A running server, from {@link ServerSpec#start()}. Closing it removes all that planfacts made:
 * the server itself, or on an external one the databases. It is safe to share between threads.
 */
public final class PostgresServer implements AutoCloseable {
  private final Host host;
  private final Map<String, String> metadata = new TreeMap<>();
  private final String version;
  private final int majorVersion;
  private final boolean superuser;
  private final MarkedDatabases databases;
  private final @Nullable Connection lease;
  private final Map<Dataset, Template> templates = new HashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Thread exitHook = new Thread(this::release, "planfacts-cleanup");

  private record Template(String name, boolean standIn) {}

  PostgresServer(Host host, Map<String, String> startUpSettings) throws SQLException {
    this.host = host;
    try (Connection connection = host.endpoint().connect(Map.of())) {
      version =
          Jdbc.text(connection, "SELECT split_part(current_setting('server_version'), ' ', 1)");
      majorVersion = connection.getMetaData().getDatabaseMajorVersion();
      superuser = Jdbc.text(connection, "SHOW is_superuser").equals("on");
      if (majorVersion < Versions.OLDEST) {
        throw new SetupException(this + " is too old. Use " + Versions.OLDEST + " or later.");
      }
      metadata.putAll(host.provenance());
      metadata.put("version", Jdbc.text(connection, "SELECT version()"));
      for (String name : ServerDefaults.settingsWith(startUpSettings).keySet()) {
        metadata.put(name, Jdbc.text(connection, "SELECT current_setting(?)", name));
      }
    }
    checkSessionSettings();
    databases = new MarkedDatabases(host.endpoint(), has(Capability.CREATE_DATABASE_OPTIONS));
    if (!host.isOurs()) {
      databases.dropDeadRuns();
    }
    lease = host.isOurs() ? null : databases.openLease();
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  /** The server's version, such as {@code 16.14}. */
  public String version() {
    return version;
  }

  /** Whether this server, reached as this role, has the capability. */
  public boolean has(Capability capability) {
    return switch (capability) {
      case SUPERUSER -> superuser;
      case CRASH -> host.isOurs();
      case EVICTION, STAND_IN ->
          capability.existsIn(majorVersion)
              && host.isOurs()
              && metadata.getOrDefault("version", "").contains("linux");
      default -> capability.existsIn(majorVersion);
    };
  }

  /** Skips the running test unless the server has the capability, and says how to get it. */
  public void require(Capability capability) {
    if (!has(capability)) {
      throw new TestAbortedException(
          this + " lacks " + capability + ", which needs " + capability.needs() + ".");
    }
  }

  /** A new database with the dataset's content. The first call for a dataset seeds it. */
  public Database createDatabase(Dataset dataset) {
    if (closed.get()) {
      throw new SetupException(this + " is closed. Start another.");
    }
    if (dataset.equals(Dataset.empty())) {
      return database(databases.createEmpty());
    }
    Template template = template(dataset);
    return Progress.during("Cloning " + nameOf(dataset), () -> copy(template));
  }

  /**
   * Crashes the server and waits until it has recovered. Every session on it is lost, other tests'
   * too. The operating system lives on, so what was written to it survives. Skips the running test
   * without {@link Capability#CRASH}.
   */
  public void crash() {
    require(Capability.CRASH);
    Progress.during(
        "Recovering from a crash",
        () -> {
          Crash.andRecover(host);
          return this;
        });
  }

  /** What a reader needs to repeat a run: version, digest and server settings. No credentials. */
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  /**
   * The server's log so far, less any password in its statements. An external server's is empty.
   */
  public String log() {
    return Text.withoutPasswords(host.log());
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException exiting) {
      return; // The hook is doing the same.
    }
    release();
  }

  /** Version and kind, such as {@code PostgreSQL 16.14, embedded}. */
  @Override
  public String toString() {
    return "PostgreSQL " + version + ", " + host.kind();
  }

  private void checkSessionSettings() {
    Map<String, String> settings = Config.sessionSettings();
    if (settings.isEmpty()) {
      return;
    }
    try {
      host.endpoint().dataSource(settings).getConnection().close();
    } catch (SQLException e) {
      throw Faults.of(this + " rejects planfacts.settings", e);
    }
  }

  private synchronized Template template(Dataset dataset) {
    return templates.computeIfAbsent(
        dataset, unseeded -> Progress.during("Seeding " + nameOf(unseeded), () -> seed(unseeded)));
  }

  private Template seed(Dataset dataset) {
    Database template = database(databases.createEmpty());
    return droppedOnFailure(
        template,
        "Could not seed " + nameOf(dataset),
        () -> {
          dataset.seed(template.dataSource());
          boolean standIn = has(Capability.STAND_IN) && reviewIfStandIn(template);
          databases.seal(template.name());
          return new Template(template.name(), standIn);
        });
  }

  private static boolean reviewIfStandIn(Database database) throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      return Review.ifStandIn(connection);
    }
  }

  private Database copy(Template template) {
    Database clone = database(databases.copy(template.name()));
    return droppedOnFailure(
        clone,
        "Could not finish a clone",
        () -> {
          if (template.standIn()) {
            try (Connection connection = clone.dataSource().getConnection()) {
              Furnishing.furnish(connection);
            }
          }
          databases.copySettings(template.name(), clone.name());
          return clone;
        });
  }

  private static <T> T droppedOnFailure(Database database, String what, Jdbc.Call<T> work) {
    try {
      try {
        return work.call();
      } catch (SQLException e) {
        throw Faults.of(what, e);
      }
    } catch (RuntimeException | Error failure) {
      try (database) { // Drops what is half made without hiding why.
        throw failure;
      }
    }
  }

  private Database database(String name) {
    return new Database(
        host.endpoint().on(name),
        host.kind(),
        () -> {
          if (!closed.get()) {
            databases.drop(name);
          }
        });
  }

  private void release() {
    if (closed.getAndSet(true)) {
      return;
    }
    try (host;
        lease) {
      if (!host.isOurs()) {
        databases.dropThisRun();
      }
    } catch (SQLException e) {
      throw Faults.of("Could not leave " + this, e);
    }
  }

  private static String nameOf(Dataset dataset) {
    if (dataset instanceof FileDataset) {
      return dataset.toString();
    }
    Class<?> type = dataset.getClass();
    return type.isSynthetic() || type.isAnonymousClass() ? "a dataset" : type.getSimpleName();
  }
}
