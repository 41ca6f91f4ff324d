package io.github.planfacts.server;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.command.PullImageCmd;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.ContainerConfig;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.output.ToStringConsumer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.ImageNameSubstitutor;

/** A server in a container. Testcontainers is optional, so no other class uses it. */
final class ContainerHost implements Host.Control {
  private static final int PORT = 5432;
  private static final long SHARED_MEMORY = 1L << 30;
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final String INITDB_ARGUMENTS = "POSTGRES_INITDB_ARGS";

  private final GenericContainer<?> container;
  private final Pipe lifeline;

  private ContainerHost(GenericContainer<?> container) throws IOException {
    this.container = container;
    this.lifeline = Pipe.open();
    stopWhenLifelineBreaks();
  }

  /** Returns why no container can be started and what to do, or an empty value if one can be. */
  static Optional<String> obstacle() {
    DockerClientFactory docker = DockerClientFactory.instance();
    try {
      if (!docker.isDockerAvailable()) {
        return Optional.of("No Docker engine answers. Start one or set DOCKER_HOST");
      }
    } catch (RuntimeException e) {
      return Optional.of(
          "Testcontainers could not start its helper container (%s). Let Docker pull it, or set TESTCONTAINERS_RYUK_DISABLED=true"
              .formatted(Text.brief(ExceptionUtils.getRootCauseMessage(e), 300)));
    }
    if (!List.of("localhost", ServerDefaults.LOOPBACK).contains(docker.dockerHostIpAddress())) {
      return Optional.of(
          "The Docker engine is on another host, and planfacts publishes ports on loopback only."
              + " Use a local engine");
    }
    return Optional.empty();
  }

  static Host start(String image, Map<String, String> settings, Configuration configuration) {
    String password = ServerDefaults.token(16);
    // Testcontainers rejects name:tag@digest; the digest alone says the same.
    DockerImageName name = DockerImageName.parse(image.replaceFirst(":[^:/@]+@", "@"));
    GenericContainer<?> container = configure(name, password, settings);
    ToStringConsumer log = new ToStringConsumer();
    container.withLogConsumer(log);
    try {
      DockerImageName substituted = ImageNameSubstitutor.instance().apply(name);
      pullIfMissing(substituted, configuration.timeout());
      String checksums = settings.get(ServerDefaults.CHECKSUMS);
      if ("on".equals(checksums)) {
        container.addEnv(INITDB_ARGUMENTS, ServerDefaults.WITH_CHECKSUMS);
      } else if ("off".equals(checksums) && hasChecksumsByDefault(substituted)) {
        container.addEnv(INITDB_ARGUMENTS, ServerDefaults.WITHOUT_CHECKSUMS);
      }
      container.start();
      awaitReady(container);
      container.execInContainer(LegacyTimeZone.commandToAdd(ZoneId.systemDefault()));
      ContainerHost control = new ContainerHost(container);
      Endpoint endpoint = Endpoint.loopback(container.getMappedPort(PORT), password);
      endpoint.awaitAnswer(Duration.ofSeconds(30), configuration);
      if (checksums != null) {
        requireChecksums(checksums, endpoint, configuration);
      }
      return new Host("container", endpoint, control.provenance(), Optional.of(control));
    } catch (Exception e) {
      container.stop();
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new SetupException(
          "Could not start a container of %s: %s\n%sCheck that Docker can pull and run it, name another with -Dplanfacts.image, or use -Dplanfacts.server=embedded."
              .formatted(
                  image,
                  Text.brief(ExceptionUtils.getRootCauseMessage(e), 400),
                  fatalLogLines(log)),
          e);
    }
  }

  /** The official image, and each one made from it, has its version in PG_MAJOR. */
  private static boolean hasChecksumsByDefault(DockerImageName image) {
    ContainerConfig config =
        DockerClientFactory.instance()
            .client()
            .inspectImageCmd(image.asCanonicalNameString())
            .exec()
            .getConfig();
    String[] variables = config == null ? null : config.getEnv();
    return variables != null
        && Stream.of(variables).anyMatch(variable -> variable.matches("PG_MAJOR=(1[89]|[2-9]\\d)"));
  }

  private static void requireChecksums(
      String wanted, Endpoint endpoint, Configuration configuration) throws SQLException {
    try (Connection connection = endpoint.connect(Map.of(), configuration)) {
      if (!Jdbc.text(connection, "SHOW " + ServerDefaults.CHECKSUMS).equals(wanted)) {
        throw new SetupException(
            "%s is not %s. The image must set PG_MAJOR and pass %s to initdb, as the official one does."
                .formatted(ServerDefaults.CHECKSUMS, wanted, INITDB_ARGUMENTS));
      }
    }
  }

  /**
   * Waits until the server is ready. Testcontainers' own wait would run to its time limit even
   * after the server had refused a setting and exited.
   */
  private static void awaitReady(GenericContainer<?> container) throws Exception {
    if (!Pause.until(START_LIMIT, () -> listens(container) || !container.isRunning())
        || !container.isRunning()) {
      throw new SetupException("its server did not start");
    }
  }

  /** The image first starts a server for its init scripts, which has no TCP port. */
  private static boolean listens(GenericContainer<?> container)
      throws IOException, InterruptedException {
    String probe =
        "pg_isready -h %s -p %s -U %s"
            .formatted(ServerDefaults.LOOPBACK, PORT, ServerDefaults.USER);
    try {
      return container.execInContainer("sh", "-c", probe).getExitCode() == 0;
    } catch (IllegalStateException | DockerException stopped) {
      return false;
    }
  }

  /** In another language than English, the last lines have to do. */
  private static String fatalLogLines(ToStringConsumer log) {
    List<String> all = log.toUtf8String().lines().toList();
    List<String> fatal = all.stream().filter(line -> line.matches(".*(FATAL|HINT).*")).toList();
    return (fatal.isEmpty() ? all.subList(Math.max(0, all.size() - 3), all.size()) : fatal)
        .stream().map(line -> line + "\n").collect(Collectors.joining());
  }

  /** Tries the pull only once. Testcontainers would retry an unreachable registry for minutes. */
  private static void pullIfMissing(DockerImageName image, Duration limit)
      throws InterruptedException {
    DockerClient docker = DockerClientFactory.instance().client();
    try {
      docker.inspectImageCmd(image.asCanonicalNameString()).exec();
    } catch (NotFoundException missing) {
      Progress.say("Pulling " + image);
      PullImageCmd pull =
          docker.pullImageCmd(image.getUnversionedPart()).withTag(image.getVersionPart());
      try {
        await(pull, limit);
      } catch (RuntimeException e) {
        if (!String.valueOf(e.getMessage())
            .matches("(?s).*no match(ing manifest| for platform).*")) {
          throw e;
        }
        Progress.say(
            image
                + " has no build for this machine, so its build for amd64 is emulated. Times will not be typical.");
        await(pull.withPlatform("linux/amd64"), limit);
      }
    }
  }

  private static void await(PullImageCmd pull, Duration limit) throws InterruptedException {
    if (!pull.start().awaitCompletion(limit.toSeconds(), TimeUnit.SECONDS)) {
      throw new SetupException("the pull took longer than planfacts.timeout");
    }
  }

  /** A class of its own, which is never loaded for a user who has only Testcontainers' core. */
  private static final class PostgresModule {
    static GenericContainer<?> container(DockerImageName image, String password) {
      return new PostgreSQLContainer(image.asCompatibleSubstituteFor("postgres"))
          .withUsername(ServerDefaults.USER)
          .withPassword(password)
          .withDatabaseName(ServerDefaults.DATABASE);
    }
  }

  /** The command replaces the module's own, which turns fsync off. */
  private static GenericContainer<?> configure(
      DockerImageName image, String password, Map<String, String> settings) {
    GenericContainer<?> container =
        Environment.hasClass("org.testcontainers.postgresql.PostgreSQLContainer")
            ? PostgresModule.container(image, password)
            : new GenericContainer<>(image);
    Stream<String> options =
        ServerDefaults.startUpSettingsWith(settings).entrySet().stream()
            .flatMap(setting -> Stream.of("-c", setting.toString()));
    container.setCommand(Stream.concat(Stream.of("postgres"), options).toArray(String[]::new));
    container.addEnv("POSTGRES_USER", ServerDefaults.USER);
    container.addEnv("POSTGRES_PASSWORD", password);
    container.addExposedPort(PORT);
    container.setShmSize(SHARED_MEMORY);
    container.setWaitStrategy(Wait.forLogMessage("(?s).*", 1));
    container.withCreateContainerCmdModifier(
        command ->
            Objects.requireNonNull(command.getHostConfig())
                .withAutoRemove(true)
                .withPortBindings(
                    new PortBinding(
                        Ports.Binding.bindIp(ServerDefaults.LOOPBACK), ExposedPort.tcp(PORT))));
    return container;
  }

  /**
   * Starts a shell in the container that reads from this JVM. However the JVM dies, the shell then
   * stops the server, so the container is removed even if Testcontainers' reaper is turned off.
   */
  private void stopWhenLifelineBreaks() {
    DockerClient docker = container.getDockerClient();
    String shell =
        docker
            .execCreateCmd(container.getContainerId())
            .withAttachStdin(true)
            .withAttachStdout(true)
            .withCmd("sh", "-c", "read _; kill -QUIT 1")
            .exec()
            .getId();
    docker
        .execStartCmd(shell)
        .withStdIn(Channels.newInputStream(lifeline.source()))
        .exec(new ResultCallback.Adapter<Frame>());
  }

  private Map<String, String> provenance() {
    String id = container.getContainerInfo().getImageId();
    List<String> digests = container.getDockerClient().inspectImageCmd(id).exec().getRepoDigests();
    return Map.of(
        "image", container.getDockerImageName(),
        "digest", digests == null || digests.isEmpty() ? id : digests.get(0),
        "container", container.getClass().getSimpleName(),
        "shm_size", String.valueOf(container.getContainerInfo().getHostConfig().getShmSize()));
  }

  @Override
  public void kill(long backendPid) {
    SetupErrors.run(
        "kill in the container",
        () -> container.execInContainer("sh", "-c", "kill -KILL " + backendPid));
  }

  @Override
  public String log() {
    return container.isRunning() ? container.getLogs() : "";
  }

  @Override
  public void stop() {
    container.stop();
    IOUtils.closeQuietly(lifeline.sink(), lifeline.source());
  }
}
