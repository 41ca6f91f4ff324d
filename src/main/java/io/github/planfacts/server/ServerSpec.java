package io.github.planfacts.server;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.jdbc.PgDriver;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.machine.Installation;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Progress;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says which PostgreSQL to get. Two specs are equal when they would give the same server. */
public final class ServerSpec {
  private static final Map<String, String> PINNED_IMAGES =
      Map.of(
          "16.14",
          "postgres@sha256:33f923b05f64ca54ac4401c01126a6b92afe839a0aa0a52bc5aeb5cc958e5f20");

  private static final String FULL_SCALE_BUFFERS = "2GB";

  private final String description;
  private final Launcher launcher;
  private final Map<String, String> settings;
  private final @Nullable String requiredVersion;

  private interface Launcher {
    /**
     * Compiles the server, if it is one from source, and returns what starts it with given
     * settings.
     */
    Function<Map<String, String>, Host> prepare(Configuration configuration);
  }

  private ServerSpec(String description, Launcher launcher) {
    this(description, launcher, Map.of(), null);
  }

  private ServerSpec(
      String description,
      Launcher launcher,
      Map<String, String> settings,
      @Nullable String requiredVersion) {
    this.settings = settings;
    this.description = description;
    this.launcher = launcher;
    this.requiredVersion = requiredVersion;
  }

  /**
   * Binaries for this platform, fetched by Maven. The version is like {@code 18} or {@code 18.6}.
   */
  public static ServerSpec embedded(String version) {
    String exact = Versions.exact(version);
    return new ServerSpec(
        "embedded " + exact,
        configuration ->
            settings ->
                LocalHost.start(
                    "embedded",
                    area -> EmbeddedBinaries.get(area, exact, configuration),
                    settings,
                    configuration));
  }

  /** A new cluster, run by the programs in {@code home/bin}: a package, or a build from source. */
  public static ServerSpec installation(Path home) {
    Path absolute = home.toAbsolutePath().normalize();
    Installation own = new Installation(absolute, Map.of("home", absolute.toString()));
    return new ServerSpec(
        "installation " + absolute,
        configuration ->
            settings -> LocalHost.start("installation", area -> own, settings, configuration));
  }

  static ServerSpec source(SourceBuild build) {
    return new ServerSpec(
        "source " + build,
        configuration -> {
          Installation compiled = build.install(configuration);
          return settings -> LocalHost.start("source", area -> compiled, settings, configuration);
        });
  }

  /**
   * A container of the official image of a version, such as {@code 18}, or of any image that
   * behaves like it, such as {@code postgis/postgis:17-3.5}. It needs Testcontainers on the class
   * path.
   */
  public static ServerSpec container(String versionOrImage) {
    if (versionOrImage.matches("[\\d.]+")) {
      String exact = Versions.exact(versionOrImage);
      return container(PINNED_IMAGES.getOrDefault(exact, "postgres:" + exact)).requiring(exact);
    }
    return new ServerSpec(
        "container " + versionOrImage,
        configuration -> settings -> startContainer(versionOrImage, settings, configuration));
  }

  /**
   * A running server that has the planfacts marker. Credentials that the URL leaves out come from
   * {@code PGUSER} and {@code PGPASSWORD}.
   */
  public static ServerSpec external(String jdbcUrl) {
    return external(ExternalAddress.fromUrl(jdbcUrl, Environment.variables()));
  }

  private static ServerSpec external(Endpoint endpoint) {
    return new ServerSpec(
        "external " + endpoint,
        configuration -> settings -> ExternalHost.open(endpoint, settings, configuration));
  }

  /**
   * What {@code planfacts.server} and the settings beside it ask for.
   *
   * @param defaultVersion the version to fetch when {@code planfacts.version} is unset
   */
  public static ServerSpec fromSettings(String defaultVersion) {
    Configuration configuration = Configuration.readChecked();
    Optional<String> asked = configuration.value(Setting.VERSION);
    String choice = configuration.value(Setting.SERVER).orElse("auto");
    ServerSpec chosen = choose(choice, asked.orElse(defaultVersion), configuration);
    ServerSpec spec =
        configuration.fullScale() && !choice.equals("external")
            ? chosen.with("shared_buffers", FULL_SCALE_BUFFERS)
            : chosen;
    return asked.filter(version -> spec.requiredVersion == null).map(spec::requiring).orElse(spec);
  }

  private static ServerSpec choose(String choice, String version, Configuration configuration) {
    return switch (choice) {
      case "auto" ->
          choose(whyNoContainer().isEmpty() ? "container" : "embedded", version, configuration);
      case "container" -> container(configuration.value(Setting.IMAGE).orElse(version));
      case "embedded" -> embedded(version);
      case "external" ->
          configuration
              .value(Setting.URL)
              .map(ServerSpec::external)
              .orElseGet(() -> external(ExternalAddress.fromEnvironment(Environment.variables())));
      default -> ofBuild(choice);
    };
  }

  /** A build as the settings name it, such as {@code embedded:18.6} or {@code installation:DIR}. */
  @Internal
  public static ServerSpec ofBuild(String setting) {
    Map.Entry<String, String> build = SettingValues.build(setting);
    return switch (build.getKey()) {
      case "installation" -> installation(SettingValues.path(build.getValue()));
      case "container" -> container(build.getValue());
      case "source" -> SourceBuild.parse(setting).server();
      default -> embedded(build.getValue());
    };
  }

  /**
   * With a setting that the server takes at its start, such as {@code io_method}. An external
   * server refuses any, and none may change where a server listens.
   */
  public ServerSpec with(String setting, String value) {
    Map<String, String> more = new TreeMap<>(settings);
    more.put(ServerDefaults.checkedName(setting, value), value);
    return new ServerSpec(description, launcher, more, requiredVersion);
  }

  /** Those that {@link #with} gave it. */
  @Internal
  public Map<String, String> settings() {
    return Collections.unmodifiableMap(settings);
  }

  /**
   * Starts the server, or connects to an external one.
   *
   * @throws SetupException with the cause and the remedy, if that cannot be done
   */
  public PostgresServer start() {
    PgDriver.require();
    Configuration configuration = Configuration.readChecked();
    Function<Map<String, String>, Host> host = launcher.prepare(configuration);
    Host started = Progress.during("Starting " + this, () -> host.apply(settings));
    try {
      PostgresServer server = checkVersion(new PostgresServer(started, settings, configuration));
      CurrentTest.listener().onServerStarted(server.toString());
      return server;
    } catch (SQLException e) {
      started.close();
      throw SetupErrors.of("Could not use " + this, e);
    } catch (RuntimeException e) {
      started.close();
      throw e;
    }
  }

  private PostgresServer checkVersion(PostgresServer server) {
    // The look-ahead lets 19 match 19beta1, and keeps 18.1 from matching 18.10.
    if (requiredVersion == null
        || server.version().matches(requiredVersion.replace(".", "\\.") + "(?!\\d).*")) {
      return server;
    }
    try (server) {
      throw new SetupException(
          "Version %s was asked for, but %s is %s. Unset planfacts.version, or choose another server."
              .formatted(requiredVersion, this, server.version()));
    }
  }

  private ServerSpec requiring(String version) {
    return new ServerSpec(description, launcher, settings, version);
  }

  private static Host startContainer(
      String image, Map<String, String> settings, Configuration configuration) {
    Optional<String> obstacle = whyNoContainer();
    if (obstacle.isPresent()) {
      throw new SetupException(obstacle.get() + ", or use -Dplanfacts.server=embedded.");
    }
    return ContainerHost.start(image, settings, configuration);
  }

  private static Optional<String> whyNoContainer() {
    return Environment.hasClass("org.testcontainers.DockerClientFactory")
        ? ContainerHost.obstacle()
        : Optional.of(
            "A container needs Testcontainers. Add org.testcontainers:testcontainers:2.0.5");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ServerSpec spec
        && description.equals(spec.description)
        && settings.equals(spec.settings)
        && Objects.equals(requiredVersion, spec.requiredVersion);
  }

  @Override
  public int hashCode() {
    return description.hashCode();
  }

  @Override
  public String toString() {
    return settings.isEmpty()
        ? description
        : description + " " + Passwords.masked(settings.toString());
  }
}
