package io.github.planfacts.server;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.ownership.PageCache;
import io.github.planfacts.server.standin.ClonePages;
import io.github.planfacts.server.standin.TemplateReview;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A running server, from {@link ServerSpec#start()}. Closing it removes all that planfacts made:
 * the server itself, or on an external one the databases. It is safe to share between threads.
 */
public final class PostgresServer implements AutoCloseable {
  private final Host host;
  private final Configuration configuration;
  private final Map<String, String> metadata = new TreeMap<>();
  private final String version;
  private final int majorVersion;
  private final boolean superuser;
  private final MarkedDatabases databases;
  private final @Nullable Connection lease;
  private final Map<Map.Entry<Dataset, Optional<String>>, Template> templates = new HashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Thread exitHook = new Thread(this::release, "planfacts-cleanup");
  private @Nullable Boolean dropsPageCache;

  private record Template(String name, boolean standIn) {}

  PostgresServer(Host host, Map<String, String> startUpSettings, Configuration configuration)
      throws SQLException {
    this.configuration = configuration;
    this.host = host;
    try (Connection connection = host.endpoint().connect(Map.of(), configuration)) {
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
        metadata.put(
            name,
            Passwords.ofSetting(name, Jdbc.text(connection, "SELECT current_setting(?)", name)));
      }
    }
    checkSessionSettings();
    databases =
        new MarkedDatabases(
            host.endpoint(), configuration, has(Capability.CREATE_DATABASE_OPTIONS));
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
      case EVICTION -> capability.existsIn(majorVersion) && host.isOurs() && canDropPageCache();
      case STAND_IN ->
          capability.existsIn(majorVersion)
              && host.isOurs()
              && metadata.getOrDefault("version", "").contains("linux");
      default -> capability.existsIn(majorVersion);
    };
  }

  /** Skips the running test unless the server has the capability, and says how to get it. */
  public void require(Capability capability) {
    if (!has(capability)) {
      throw TestSignals.skip(
          this + " lacks " + capability + ", which needs " + capability.needs() + ".");
    }
  }

  /** A new database with the dataset's content. The first call for a dataset seeds it. */
  public Database createDatabase(Dataset dataset) {
    if (closed.get()) {
      throw new SetupException(this + " is closed. Start another.");
    }
    if (dataset instanceof LocalizedDataset own) {
      return create(own.content(), Optional.of(own.locale()));
    }
    return create(
        dataset,
        Configuration.read()
            .locale()
            .or(() -> dataset instanceof FileDataset files ? files.locale() : Optional.empty()));
  }

  private Database create(Dataset dataset, Optional<String> locale) {
    if (dataset.equals(Dataset.empty())) {
      return database(databases.createEmpty(locale));
    }
    Template template = template(dataset, locale);
    return Progress.during("Cloning " + nameOf(dataset), () -> copy(template));
  }

  /** A copy of one of its databases as that is now, made by the only session on it. */
  @Internal
  public Database copy(Database original, Connection onlySession) throws SQLException {
    Database copy = database(databases.copy(original.name(), onlySession));
    databases.copySettings(original.name(), copy.name());
    return copy;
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
          Crash.andRecover(host, configuration);
          return this;
        });
  }

  /** What a reader needs to repeat a run: version, digest and server settings. No credentials. */
  @Internal
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  /**
   * The server's log so far, less any password in its statements. An external server's is empty.
   */
  public String log() {
    return Passwords.masked(host.control().map(Host.Control::log).orElse(""));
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

  /**
   * Version and kind, such as {@code PostgreSQL 16.14, embedded}. A build from source adds its
   * patches.
   */
  @Override
  public String toString() {
    return ("PostgreSQL "
            + version
            + ", "
            + host.kind()
            + " "
            + metadata.getOrDefault("source", ""))
        .strip();
  }

  private synchronized boolean canDropPageCache() {
    if (dropsPageCache == null) {
      try (Connection connection =
          host.endpoint().connect(Map.of("planfacts.server", host.kind()), configuration)) {
        dropsPageCache = PageCache.canBeDropped(connection);
      } catch (SQLException e) {
        throw SetupErrors.of("Could not try an eviction on " + this, e);
      }
    }
    return dropsPageCache;
  }

  private void checkSessionSettings() {
    Map<String, String> settings = configuration.sessionSettings();
    if (settings.isEmpty()) {
      return;
    }
    try {
      host.endpoint().dataSource(settings, configuration).getConnection().close();
    } catch (SQLException e) {
      throw SetupErrors.of(this + " rejects planfacts.settings", e);
    }
  }

  private synchronized Template template(Dataset dataset, Optional<String> locale) {
    return templates.computeIfAbsent(
        Map.entry(dataset, locale),
        unseeded -> Progress.during("Seeding " + nameOf(dataset), () -> seed(dataset, locale)));
  }

  private Template seed(Dataset dataset, Optional<String> locale) {
    Database template = database(databases.createEmpty(locale));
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
      return TemplateReview.ifStandIn(connection);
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
              ClonePages.add(connection);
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
        throw SetupErrors.of(what, e);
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
      throw SetupErrors.of("Could not leave " + this, e);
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
