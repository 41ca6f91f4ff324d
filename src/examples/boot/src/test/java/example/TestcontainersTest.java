package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.testcontainers.images.builder.Transferable;

/** Testcontainers packs a file like this to copy it into a container. It needs no Docker. */
class TestcontainersTest {
  @Test
  void packsAFile() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (TarArchiveOutputStream archive = new TarArchiveOutputStream(packed)) {
      Transferable.of("SELECT 1").transferTo(archive, "init.sql");
    }

    assertThat(packed.toString()).contains("init.sql", "SELECT 1");
  }
}
