package io.github.planfacts.server.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.support.Given;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleaseArchiveTest {
  @TempDir Path work;
  private HttpServer mirror;
  private Configuration configuration;
  private final AtomicInteger requests = new AtomicInteger();

  @BeforeEach
  void startMirror() throws IOException {
    mirror = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mirror.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("the source".getBytes(UTF_8));
          exchange.close();
        });
    mirror.start();
    String url = "http://127.0.0.1:" + mirror.getAddress().getPort() + "/source.tar.bz2";
    configuration =
        Given.settings(
            Map.of("planfacts.source", url, "planfacts.workDir", work.toString()),
            Configuration::read);
  }

  @AfterEach
  void stopMirror() {
    mirror.stop(0);
  }

  @Test
  void isFetchedOnceAndAgainIfItIsDamaged() throws IOException {
    ReleaseArchive release = new ReleaseArchive("18.6", DigestUtils.sha256Hex("the source"));
    release.get(configuration);
    Files.writeString(release.get(configuration), "damaged");

    assertThat(release.get(configuration)).hasContent("the source");
    assertThat(requests).hasValue(2);
  }

  @Test
  void anotherFileIsRefusedAndNotKept() throws IOException {
    assertThatThrownBy(() -> ReleaseArchive.of("18.6").get(configuration))
        .hasMessageContainingAll("its SHA-256 is", "-Dplanfacts.source");
    assertThat(Contents.filesIn(work)).isEmpty();
  }
}
