package io.github.planfacts.base.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Needs symbolic links")
class CacheEntryTest {
  /** Programs find a library by its link, so they miss that as much as the file. */
  @ParameterizedTest
  @ValueSource(strings = {"libpq.so.5.18", "libpq.so.5"})
  void aLostFileOrLinkShows(String lost, @TempDir Path parent) throws IOException {
    Path entry = parent.resolve("entry");
    CacheEntry.fill(
        entry,
        empty -> {
          Path library = Files.writeString(empty.resolve("libpq.so.5.18"), "code");
          Files.createSymbolicLink(empty.resolve("libpq.so.5"), library.getFileName());
        });
    assertThat(CacheEntry.isWhole(entry)).isTrue();

    Files.delete(entry.resolve(lost));

    assertThat(CacheEntry.isWhole(entry)).isFalse();
  }
}
