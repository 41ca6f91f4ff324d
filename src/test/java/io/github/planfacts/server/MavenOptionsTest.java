package io.github.planfacts.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Maven that we start follows the options of the user's. */
@DisabledOnOs(OS.WINDOWS)
class MavenOptionsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-s|my settings.xml",
        "-smy settings.xml",
        "--settings|my settings.xml",
        "--settings=my settings.xml"
      })
  void theSettingsAreFoundInEachSpelling(String arguments) throws IOException {
    Path settings = Files.createFile(folder.resolve("my settings.xml"));

    assertThat(
            MavenOptions.parse(
                List.of(("test|" + arguments).split("\\|")), List.of(Path.of("src"), folder)))
        .isEqualTo(new MavenOptions(false, List.of("-s", settings.toString())));
  }

  static final class TellOptions {
    private TellOptions() {}

    public static void main(String[] args) {
      System.out.println(MavenOptions.current());
    }
  }

  /** Without a fork, the JVM of the tests is Maven's own. */
  @Test
  void theOptionsComeFromMavensProcessAndFromTheProjectsConfiguration() throws IOException {
    Files.createFile(folder.resolve("all.xml"));
    Files.writeString(
        Files.createDirectory(folder.resolve(".mvn")).resolve("maven.config"),
        "# ours\r\n-gs all.xml\r\n");

    assertThat(
            Shell.run(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dclassworlds.conf=m2.conf",
                "-Dmaven.multiModuleProjectDirectory=" + folder,
                "@"
                    + Files.writeString(
                        folder.resolve("path"),
                        "-cp \"" + System.getProperty("java.class.path") + "\""),
                TellOptions.class.getName(),
                "-o"))
        .isEqualTo(
            new MavenOptions(true, List.of("-gs", folder.resolve("all.xml").toString()))
                .toString());
  }

  private String wrapperWithoutItsMaven(String repository, String option) throws IOException {
    ProcessBuilder wrapper =
        Command.builder(List.of("./mvnw", option, "--version"), Path.of("").toAbsolutePath());
    wrapper
        .environment()
        .putAll(
            Map.of(
                "MAVEN_USER_HOME", folder.toString(), "MVNW_REPOURL", repository, "no_proxy", "*"));
    return Command.run(wrapper, Duration.ofMinutes(1)).output();
  }

  @Test
  void theWrapperAsksTheNamedRepositoryUnlessItIsOffline() throws IOException {
    List<String> asked = new CopyOnWriteArrayList<>();
    HttpServer repository =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    repository.createContext(
        "/",
        request -> {
          asked.add(request.getRequestURI().getPath());
          request.sendResponseHeaders(404, -1);
          request.close();
        });
    repository.start();
    try {
      String url = "http://127.0.0.1:" + repository.getAddress().getPort() + "/ours/";

      assertThat(wrapperWithoutItsMaven(url, "-o")).contains("Run once without -o");
      assertThat(asked).isEmpty();
      wrapperWithoutItsMaven(url, "-B");
      assertThat(asked)
          .singleElement()
          .asString()
          .matches("/ours/org/apache/maven/apache-maven/([\\d.]+)/apache-maven-\\1-bin\\.zip");
    } finally {
      repository.stop(0);
    }
  }
}
