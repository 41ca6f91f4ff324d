package io.github.planfacts.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.TestAbortedException;
import org.postgresql.ds.PGSimpleDataSource;

/** What differs on other platforms, as far as it can be shown on this one. */
class OtherMachinesTest {
  @ParameterizedTest
  @CsvSource({
    "14, linux-amd64, 14.25",
    "17, linux-arm64v8, 17.12",
    "14, darwin-arm64v8, 14.23",
    "14, windows-amd64, 14.22",
    "15, darwin-amd64, 15.19",
    "17, linux-amd64-alpine, 17.11",
    "16, darwin-arm64v8, 16.14",
    "17.5, darwin-arm64v8, 17.5"
  })
  void aPlatformThatLagsGetsAnEarlierRelease(String wanted, String platform, String release) {
    assertThat(EmbeddedReleases.standingFor(Versions.exact(wanted), platform)).isEqualTo(release);
  }

  @Test
  void aReleaseThatThePlatformLacksIsSkippedUnlessTheUserAskedForIt() {
    assertThatThrownBy(
            () -> Given.setting("os.arch", "ppc64le", () -> ServerSpec.embedded("19").start()))
        .isInstanceOf(TestAbortedException.class)
        .hasMessageContainingAll("ppc64le:19.0.0 has not been published", "installation:DIR");
    assertThatThrownBy(
            () ->
                Given.settings(
                    Map.of("os.arch", "ppc64le", "planfacts.version", "19"),
                    () -> ServerSpec.embedded("19").start()))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("has not been published");
  }

  static final class TellEviction {
    private TellEviction() {}

    public static void main(String[] args) {
      try (PostgresServer server = ServerSpec.embedded("18").start()) {
        System.out.println("evicts " + server.has(Capability.EVICTION));
      }
    }
  }

  @Test
  void evictionIsNotOfferedWhereDdCannotDropThePageCache(@TempDir Path folder) throws Exception {
    assumeTrue(Platform.isLinux() && !Platform.isAlpine(), "Needs Linux with GNU coreutils");
    assertThat(TestServer.get().has(Capability.EVICTION))
        .isEqualTo(
            Capability.EVICTION.existsIn(Integer.parseInt(TestServer.VERSION.split("\\.", -1)[0])));
    Path dd =
        Files.writeString(
            folder.resolve("dd"), "#!/bin/sh\necho \"dd: invalid argument 'nocache'\"; exit 1\n");
    WorkArea.permit(dd, "rwxr-xr-x");
    WorkArea.permit(folder, "rwxr-xr-x");

    try (ChildJvm child =
        ChildJvm.start(Map.of("PATH", folder + ":" + System.getenv("PATH")), TellEviction.class)) {
      assertThat(child.awaitLine("evicts ")).isEqualTo("false");
      assertThat(child.awaitExit()).isZero();
    }
  }

  @Test
  void whatOnlyWindowsSaysGetsItsRemedy() throws IOException {
    WorkArea area = WorkArea.open(Configuration.read());
    Programs programs = new Programs(area.directory(), area.account(), Duration.ZERO);

    assertThat(StartFailure.of("initdb failed", -1073741515, "", programs, area.directory()))
        .hasMessageContaining("Visual C++ Redistributable");
    assertThat(
            StartFailure.of(
                "initdb failed",
                1,
                "FATAL:  invalid byte sequence for encoding \"UTF8\": 0xe9",
                programs,
                area.directory()))
        .hasMessageContaining("only ASCII");
  }

  @Test
  void aPortThatDropsItsFirstConnectionsIsWaitedFor() throws Exception {
    try (Database database = TestServer.get().createDatabase(Dataset.empty());
        ServerSocket forwarded = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      PGSimpleDataSource real = (PGSimpleDataSource) database.dataSource();
      CompletableFuture<Void> forwarding =
          CompletableFuture.runAsync(
              () -> Uncheck.run(() -> forwardTheThird(forwarded, real.getPortNumbers()[0])));

      Endpoint.loopback(forwarded.getLocalPort(), real.getPassword())
          .awaitAnswer(Duration.ofMinutes(1), Configuration.read());

      assertThat(forwarding).succeedsWithin(Duration.ofSeconds(20));
    }
  }

  private static void forwardTheThird(ServerSocket forwarded, int port) throws IOException {
    forwarded.accept().close();
    forwarded.accept().close();
    try (Socket client = forwarded.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      new Thread(
              () -> Uncheck.run(() -> client.getInputStream().transferTo(server.getOutputStream())))
          .start();
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }
}
