package io.github.planfacts.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

class LocalServerTest {
  private final PostgresServer server = TestServer.get();

  @Test
  void listensOnLoopbackOnlyBehindAGeneratedPassword() {
    try (PostgresServer untuned = ServerSpec.embedded(TestServer.VERSION).start();
        Database database = untuned.createDatabase(Dataset.empty());
        PgSession db = PgSession.open(database.dataSource())) {
      String password = ((PGSimpleDataSource) database.dataSource()).getPassword();

      assertThat(
              db.rows(
                  Sql.of(
                      "SELECT current_setting('listen_addresses'),"
                          + " current_setting('unix_socket_directories'), current_setting('fsync')")))
          .containsExactly(List.of("127.0.0.1", "", "on"));
      assertThat(password).hasSize(32);
      assertThat(untuned.metadata() + untuned.log() + database).doesNotContain(password);
      assertThatThrownBy(() -> PgSession.open(TestServer.as("postgres", "guess", database)))
          .hasMessageContaining("password authentication failed");
    }
  }

  @Test
  void anInstallationRunsAndLeavesNothing() throws IOException {
    Path home = LocalServers.home(Versions.exact(TestServer.VERSION));
    Path data;
    long backend;
    try (PostgresServer own = ServerSpec.installation(home).start();
        PgSession db = PgSession.open(own.createDatabase(Dataset.empty()).dataSource())) {
      data = Path.of((String) db.rows(Sql.of("SHOW data_directory")).get(0).get(0));
      backend = db.number("SELECT pg_backend_pid()");
      assertThat(own).hasToString("PostgreSQL " + server.version() + ", installation");
      assertThat(data).isDirectory();
    }
    assertThat(data.getParent()).doesNotExist();
    assertThat(Files.exists(Path.of(data.getParent() + ".lock"))).isFalse();
    assertThat(ProcessHandle.of(backend)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"16.14, on", "16.14, off", "18, on", "18, off"})
  void checksumsAreAsAskedWhateverTheVersionsDefault(String version, String checksums) {
    try (PostgresServer own =
        ServerSpec.embedded(version).with("data_checksums", checksums).start()) {
      assertThat(own.metadata()).containsEntry("data_checksums", checksums);
    }
  }

  @Test
  void checksumsAreOnOrOff() {
    assertThatThrownBy(() -> ServerSpec.embedded("18").with("Data_Checksums", "false"))
        .isInstanceOf(SetupException.class)
        .hasMessage("data_checksums must be on or off, but is 'false'.");
  }

  @Test
  void aStartUpSettingReachesTheServerAsText() {
    ServerSpec spec = ServerSpec.embedded(TestServer.VERSION);

    try (PostgresServer own =
        spec.with("shared_buffers", "16MB").with("cluster_name", "it's \\ #1").start()) {
      assertThat(own.metadata())
          .containsEntry("shared_buffers", "16MB")
          .containsEntry("cluster_name", "it's \\ #1");
    }
    assertThatThrownBy(() -> spec.with("shared_buffers", "lots").start())
        .hasMessageContainingAll("shared_buffers", "Correct the setting");
    assertThatThrownBy(() -> spec.with("Listen_Addresses", "*")).hasMessageContaining("Leave out");
    assertThatThrownBy(() -> spec.with("jit", "on\nport=1")).hasMessageContaining("one line");
    assertThatThrownBy(
            () ->
                ServerSpec.external("jdbc:postgresql://127.0.0.1:1/x?user=x")
                    .with("jit", "on")
                    .start())
        .hasMessageContaining("jit");
  }

  @Test
  void aFailedSeedLeavesNoTemplate() {
    try (Database database = server.createDatabase(Dataset.empty());
        PgSession db = PgSession.open(database.dataSource())) {
      long before = db.number("SELECT count(*) FROM pg_database");

      assertThatThrownBy(
              () ->
                  server.createDatabase(
                      source -> source.getConnection().createStatement().execute("oops")))
          .isInstanceOf(SetupException.class)
          .hasMessageStartingWith("Could not seed a dataset: ERROR: syntax error");
      assertThat(db.number("SELECT count(*) FROM pg_database")).isEqualTo(before);
    }
  }

  @Test
  void aConnectionThatTheDatasetLeavesOpenDoesNotBlockCloning() {
    Dataset leaky = source -> source.getConnection().createStatement().execute("CREATE TABLE x ()");

    try (Database database = server.createDatabase(leaky);
        PgSession db = PgSession.open(database.dataSource())) {
      assertThat(db.pages("x")).isZero();
    }
  }

  @Test
  void aStatementCannotRunForEver() {
    try (Database database = server.createDatabase(Dataset.empty());
        PgSession db =
            PgSession.open(
                Given.settings(Map.of("planfacts.timeout", "1"), database::dataSource))) {
      assertThatThrownBy(() -> db.execute("SELECT pg_sleep(60)"))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("statement timeout", "-Dplanfacts.timeout");
    }
  }

  @Test
  void theVersionAskedForIsTheVersionThatRuns() throws IOException {
    Map<String, String> settings =
        Map.of(
            "planfacts.server",
            "installation:" + LocalServers.home("16.14"),
            "planfacts.version",
            "16.1");

    assertThatThrownBy(() -> Given.settings(settings, () -> ServerSpec.fromSettings("16").start()))
        .hasMessageContainingAll("Version 16.1 was asked for", "is 16.14");
  }

  @Test
  void composeHasTheSameSettingsAndTheMarker() {
    assertThat(Path.of("compose.yaml"))
        .content()
        .contains(ServerDefaults.SETTINGS)
        .contains(ExternalHost.MARKER);
  }

  @Test
  void platformsAreNamedAsTheBinariesAre() {
    assertThat(Platform.of("Linux", "aarch64", true)).isEqualTo("linux-arm64v8-alpine");
    assertThat(Platform.of("Mac OS X", "x86_64", false)).isEqualTo("darwin-amd64");
    assertThat(Platform.of("Windows 11", "amd64", false)).isEqualTo("windows-amd64");
    assertThatThrownBy(() -> Platform.of("FreeBSD", "amd64", false))
        .hasMessageContaining("installation:DIR");
  }
}
