package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.ContainerPort;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Eventually;
import io.github.planfacts.support.ShopRuns;
import io.github.planfacts.support.TestServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.DockerClientFactory;

class ContainerCheck {
  private static final String IMAGE = "postgres:16.14";

  private DockerClient docker;
  private List<String> othersContainers = List.of();

  @BeforeEach
  void needsDocker() {
    assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "Needs a Docker engine");
    docker = DockerClientFactory.instance().client();
    othersContainers = ours().stream().map(Container::getId).toList();
  }

  private List<Container> ours() {
    return docker.listContainersCmd().withShowAll(true).exec().stream()
        .filter(container -> container.getImage().equals(IMAGE))
        .filter(container -> !othersContainers.contains(container.getId()))
        .toList();
  }

  /** The container stops with the application's last connection. */
  @Test
  void theAuditTakesTestcontainersOwnUrl(@TempDir Path folder) throws Exception {
    Map<String, String> settings =
        Map.of(
            "planfacts.audit", "report", "shop.url", "jdbc:planfacts:tc:postgresql:16.14:///shop");
    try (ShopRuns shop = new ShopRuns(folder)) {
      ShopRuns.Run run = shop.run(settings, "Obstacles$InAContainer");

      assertThat(run.findings())
          .as(run.output())
          .containsExactly("missing-index public.customers new");
    }
  }

  @Test
  void needsNoLineOfTheLogWhichMayBeInAnotherLanguageOrSilent() {
    try (PostgresServer server =
        ServerSpec.container(IMAGE).with("log_min_messages", "panic").start()) {
      assertThat(server.metadata()).containsKey("digest");
    }
  }

  @Test
  void hasTheSettingsOfALocalServerAndListensOnLoopback() {
    try (PostgresServer server = ServerSpec.container(IMAGE).start();
        PostgresServer local = ServerSpec.embedded(TestServer.VERSION).start()) {
      assertThat(server.metadata())
          .containsEntry("shm_size", "1073741824")
          .containsKey("digest")
          .containsEntry("container", "PostgreSQLContainer");
      assertThat(server.metadata())
          .usingRecursiveComparison()
          .ignoringFields("version", "digest", "image", "binaries", "shm_size", "container")
          .isEqualTo(local.metadata());
      assertThat(ours().get(0).getPorts())
          .extracting(ContainerPort::getIp)
          .containsExactly("127.0.0.1");
    }
    Eventually.holds(() -> ours().isEmpty());
  }

  @Test
  void isChosenWhereDockerAnswersAndEndsWithAKilledJvm() {
    try (ChildJvm killed = ChildJvm.start(Map.of("planfacts.image", IMAGE), HoldServer.class)) {
      assertThat(killed.awaitLine("server ")).isEqualTo("PostgreSQL 16.14, container");
      assertThat(ours()).hasSize(1);
    }
    Eventually.holds(() -> ours().isEmpty());
  }

  @Test
  void needsOnlyTheCoreOfTestcontainers() {
    String core =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> !jar.matches(".*testcontainers-(postgresql|jdbc|database).*"))
            .collect(Collectors.joining(File.pathSeparator));

    try (ChildJvm child =
        ChildJvm.start(core, Map.of("planfacts.image", IMAGE), HoldServer.class)) {
      assertThat(child.awaitLine("server ")).isEqualTo("PostgreSQL 16.14, container");
    }
    Eventually.holds(() -> ours().isEmpty());
  }

  @Test
  void holdsAStandInThatCanGrow(@TempDir Path folder) throws IOException {
    Path dump = Files.writeString(folder.resolve("dump.sql"), Dumps.LARGE_SHOP);
    try (PostgresServer server = ServerSpec.container("postgres:18.6").start();
        Database database = server.createDatabase(Dataset.fromStatistics(dump));
        PgSession db = PgSession.open(database.dataSource())) {
      assertThat(db.bytes("orders")).isEqualTo(100L << 30);
      assertThat(
              db.explain(Sql.of("TABLE visits").afterGrowth("visits", 10))
                  .root()
                  .number("Plan Rows"))
          .hasValue(1.2e9);
    }
  }

  @Test
  @Timeout(60) // Testcontainers by itself takes minutes.
  void anImageThatCannotBeHadIsNamedAtOnce() {
    assertThatThrownBy(() -> ServerSpec.container("127.0.0.1:1/none:1").start())
        .hasMessageContainingAll(
            "Could not start a container of 127.0.0.1:1/none:1", "planfacts.image");
  }

  @Test
  void autoFallsBackWhereTheReaperCannotBePulled() {
    Map<String, String> noReaper =
        Map.of(
            "TESTCONTAINERS_RYUK_DISABLED", "false",
            "TESTCONTAINERS_RYUK_CONTAINER_IMAGE", "127.0.0.1:1/none:1",
            "TESTCONTAINERS_PULL_TIMEOUT", "1");
    try (ChildJvm child = ChildJvm.start(noReaper, HoldServer.class)) {
      assertThat(child.awaitLine("server ")).isEqualTo("PostgreSQL 16.14, embedded");
    }
  }

  @Test
  void anImageWithoutTheJvmsLegacyTimeZoneIsGivenIt() {
    String remove =
        "for file in /usr/share/zoneinfo/Asia/Calcutta /opt/*/share/timezone/Asia/Calcutta /opt/*/share/*/timezone/Asia/Calcutta; do rm -f $file; done";
    String stripped = docker.createContainerCmd(IMAGE).withCmd("sh", "-c", remove).exec().getId();
    docker.startContainerCmd(stripped).exec();
    docker.waitContainerCmd(stripped).start().awaitStatusCode();
    String image =
        docker.commitCmd(stripped).withRepository("planfacts-without-calcutta").withTag("1").exec();
    docker.removeContainerCmd(stripped).exec();

    try (ChildJvm child =
        ChildJvm.start(
            Map.of(
                "planfacts.image",
                "planfacts-without-calcutta:1",
                "user.timezone",
                "Asia/Calcutta"),
            HoldServer.class)) {
      assertThat(child.awaitLine("server ")).isEqualTo("PostgreSQL 16.14, container");
    } finally {
      Eventually.holds(
          () ->
              docker.listContainersCmd().withShowAll(true).exec().stream()
                  .noneMatch(container -> container.getImageId().equals(image)));
      docker.removeImageCmd(image).exec();
    }
  }
}
