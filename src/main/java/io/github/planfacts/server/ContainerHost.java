package io.github.planfacts.server;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Pause;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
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
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.ImageNameSubstitutor;

/** A server in a container. The only class that touches Testcontainers, which is optional. */
final class ContainerHost implements Host {
  private static final int PORT = 5432;
  private static final long SHARED_MEMORY = 1L << 30;
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final GenericContainer<?> container;
  private final Endpoint endpoint;
  private final Pipe lifeline;

  private ContainerHost(GenericContainer<?> container, String password) throws IOException {
    this.container = container;
    this.endpoint = Endpoint.loopback(container.getMappedPort(PORT), password);
    this.lifeline = Pipe.open();
    stopWhenLifelineBreaks();
  }

  /** Why no container can be had, and the remedy. */
  static Optional<String> obstacle() {
    DockerClientFactory docker = DockerClientFactory.instance();
    if (!docker.isDockerAvailable()) {
      return Optional.of("No Docker engine answers. Start one or set DOCKER_HOST");
    }
    if (!List.of("localhost", ServerDefaults.LOOPBACK).contains(docker.dockerHostIpAddress())) {
      return Optional.of(
          "The Docker engine is on another host, and planfacts publishes ports on loopback only."
              + " Use a local engine");
    }
    return Optional.empty();
  }

  static Host start(String image, Map<String, String> settings) {
    String password = ServerDefaults.token(16);
    // Testcontainers rejects name:tag@digest; the digest alone says the same.
    DockerImageName name = DockerImageName.parse(image.replaceFirst(":[^:/@]+@", "@"));
    GenericContainer<?> container = configure(name, password, settings);
    ToStringConsumer log = new ToStringConsumer();
    container.withLogConsumer(log);
    try {
      pullIfMissing(ImageNameSubstitutor.instance().apply(name));
      container.start();
      awaitReady(container, log);
      return new ContainerHost(container, password);
    } catch (IOException | RuntimeException e) {
      container.stop();
      throw new SetupException(
          "Could not start a container of %s: %s\n%sCheck that Docker can pull and run it, name another with -Dplanfacts.image, or use -Dplanfacts.server=embedded."
              .formatted(
                  image, Text.brief(ExceptionUtils.getRootCauseMessage(e), 400), complaints(log)),
          e);
    }
  }

  /** Testcontainers' own wait would sit out its limit beside a server that refused a setting. */
  private static void awaitReady(GenericContainer<?> container, ToStringConsumer log) {
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    // The image starts the server twice: once for its init scripts, then for good.
    while (log.toUtf8String().split("ready to accept connections", -1).length <= 2) {
      if (!container.isRunning() || System.nanoTime() - deadline > 0) {
        throw new SetupException("its server did not start");
      }
      Pause.of(Duration.ofMillis(50));
    }
  }

  private static String complaints(ToStringConsumer log) {
    return log.toUtf8String()
        .lines()
        .filter(line -> line.contains("FATAL") || line.contains("HINT"))
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }

  /** Once, where Testcontainers would try an unreachable registry for several minutes. */
  private static void pullIfMissing(DockerImageName image) {
    DockerClient docker = DockerClientFactory.instance().client();
    try {
      docker.inspectImageCmd(image.asCanonicalNameString()).exec();
    } catch (NotFoundException missing) {
      Progress.say("Pulling " + image);
      try {
        if (!docker
            .pullImageCmd(image.getUnversionedPart())
            .withTag(image.getVersionPart())
            .start()
            .awaitCompletion(Config.timeout().toSeconds(), TimeUnit.SECONDS)) {
          throw new SetupException("the pull took longer than planfacts.timeout");
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SetupException("interrupted during the pull", e);
      }
    }
  }

  private static GenericContainer<?> configure(
      DockerImageName image, String password, Map<String, String> settings) {
    GenericContainer<?> container = new GenericContainer<>(image);
    Stream<String> options =
        ServerDefaults.settingsWith(settings).entrySet().stream()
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
   * Leaves a shell in the container reading from this JVM. When the JVM dies, however it dies, the
   * shell ends the server, so the container goes even where Testcontainers' reaper is turned off.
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

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public String kind() {
    return "container";
  }

  @Override
  public boolean isOurs() {
    return true;
  }

  @Override
  public Map<String, String> provenance() {
    String id = container.getContainerInfo().getImageId();
    List<String> digests = container.getDockerClient().inspectImageCmd(id).exec().getRepoDigests();
    return Map.of(
        "image", container.getDockerImageName(),
        "digest", digests == null || digests.isEmpty() ? id : digests.get(0),
        "shm_size", String.valueOf(container.getContainerInfo().getHostConfig().getShmSize()));
  }

  @Override
  public void kill(long backendPid) {
    Faults.run(
        "kill in the container",
        () -> container.execInContainer("sh", "-c", "kill -KILL " + backendPid));
  }

  @Override
  public String log() {
    return container.isRunning() ? container.getLogs() : "";
  }

  @Override
  public void close() {
    container.stop();
    IOUtils.closeQuietly(lifeline.sink(), lifeline.source());
  }
}
