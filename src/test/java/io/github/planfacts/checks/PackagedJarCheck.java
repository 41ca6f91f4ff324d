package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.RunTests;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import javax.sql.DataSource;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** What the jar brings into a user's build, and how it behaves in one without the driver. */
class PackagedJarCheck {
  @TempDir Path results;

  private static Path jar() throws Exception {
    return Path.of(Settings.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  @Test
  void holdsNothingUnderAnothersNameButTheLicences() throws Exception {
    try (JarFile jar = new JarFile(jar().toFile())) {
      List<String> foreign =
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> !name.matches(".*/|(.*/)?io.github.planfacts/.*"))
              .map(name -> name.replace("META-INF/", ""))
              .toList();

      assertThat(foreign)
          .containsExactlyInAnyOrder(
              "MANIFEST.MF",
              "export-sizes.sql",
              "spring.factories",
              "services/java.sql.Driver",
              "services/io.qameta.allure.listener.TestLifecycleListener",
              "services/org.flywaydb.core.extensibility.Plugin",
              "services/org.junit.platform.launcher.LauncherSessionListener",
              "services/org.junit.platform.launcher.TestExecutionListener",
              "THIRD-PARTY.txt",
              "LICENSE",
              "LICENSE.txt",
              "NOTICE",
              "NOTICE.txt",
              "FastDoubleParser-LICENSE",
              "FastDoubleParser-ThirdParty-LICENSE",
              "Schubfach-LICENSE");
    }
  }

  /** It also shows that no class in use was dropped to make the jar smaller. */
  @Test
  void needsOnlyWhatAUserIsToldToBring() throws Exception {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    ToolProvider.findFirst("jdeps")
        .orElseThrow()
        .run(writer, writer, "--missing-deps", "-filter:none", jar().toString());

    assertThat(output.toString().lines().skip(1).map(line -> line.replaceFirst(".*-> ", "")))
        .isNotEmpty()
        .allMatch(
            needed ->
                needed.matches(
                    "(org\\.(junit|opentest4j|postgresql|jspecify|springframework|aopalliance|testcontainers|jooq|flywaydb)"
                        + "|com\\.github\\.dockerjava|io\\.qameta\\.allure)\\..*"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "report"})
  void leavesAProjectWithoutTheDriverAlone(String audit) throws Exception {
    try (ChildJvm tests = withoutTheDriver(audit, OnAnotherDatabase.class)) {
      assertThat(tests.awaitExit()).as(tests::output).isZero();
    }
  }

  @Test
  void aCheckAsksForTheDriver() throws Exception {
    asksForTheDriver("check", OnAnotherDatabase.class);
  }

  @Test
  void aPlanTestAsksForTheDriver() throws Exception {
    asksForTheDriver("off", OnPostgres.class);
  }

  @Test
  void theAuditsUrlAsksForTheDriver() throws Exception {
    asksForTheDriver("off", ByUrl.class);
  }

  private void asksForTheDriver(String audit, Class<?> test) throws Exception {
    try (ChildJvm tests = withoutTheDriver(audit, test)) {
      assertThat(tests.awaitExit()).as(tests::output).isNotZero();
      assertThat(tests.output())
          .contains("Add org.postgresql:postgresql, 42.3 or later")
          .doesNotContain("NoClassDefFoundError", "Starting embedded");
    }
  }

  private ChildJvm withoutTheDriver(String audit, Class<?> test) {
    return ChildJvm.start(
        ChildJvm.classPathOf("junit|spring|micrometer"),
        Map.of("planfacts.audit", audit, "planfacts.results", results.toString()),
        RunTests.class,
        test.getName());
  }

  @SpringJUnitConfig
  static class OnAnotherDatabase {
    @Configuration
    static class Beans {
      @Bean
      DataSource source() {
        return new DriverManagerDataSource();
      }
    }

    @Test
    void hasItsOwnDataSource(@Autowired DataSource source) {
      Assertions.assertEquals(DriverManagerDataSource.class, source.getClass());
      Assertions.assertThrows(SQLException.class, () -> DriverManager.getDriver("jdbc:other:"));
    }
  }

  @PlanTest
  static class OnPostgres {
    @Test
    void runs(PgSession db) {
      db.execute("SELECT 1");
    }
  }

  static class ByUrl {
    @Test
    void connects() throws Exception {
      try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Connection connection =
              DriverManager.getConnection(
                  "jdbc:planfacts:postgresql://localhost:" + silent.getLocalPort() + "/none")) {
        Assertions.assertTrue(connection.isValid(1));
      }
    }
  }
}
