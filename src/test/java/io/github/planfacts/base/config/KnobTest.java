package io.github.planfacts.base.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.Settings;
import io.github.planfacts.SetupException;
import io.github.planfacts.support.Given;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test is a user's project, whose class path has only the file of knobs that it writes. */
class KnobTest {
  @TempDir Path resources;
  private final ClassLoader ours = Thread.currentThread().getContextClassLoader();

  private void declare(String lines) throws IOException {
    Files.writeString(resources.resolve("planfacts-knobs.properties"), lines);
    URL[] path = {resources.toUri().toURL()};
    Thread.currentThread().setContextClassLoader(new URLClassLoader(path, null));
  }

  @AfterEach
  void restoreTheClassPath() {
    Thread.currentThread().setContextClassLoader(ours);
  }

  @Test
  void aStoryReadsItsOwnKnobsAndTheyNameTheExperiment() throws IOException {
    declare("\uFEFForders = number from 10 to 1_000 \r\npageSizes=points from 1 to 500");
    Map<String, String> given = Map.of("planfacts.orders", "20", "planfacts.pageSizes", "9,3");

    assertThat(Settings.number("planfacts.orders", 100)).isEqualTo(100);
    assertThat(Given.settings(given, () -> Settings.number("planfacts.orders", 100))).isEqualTo(20);
    assertThat(Given.settings(given, () -> Settings.numbers("planfacts.pageSizes", List.of())))
        .containsExactly(3L, 9L);
    assertThat(Given.settings(given, () -> Configuration.readChecked().experiment()))
        .endsWith("orders=20, pageSizes=9,3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          orders = number from 10 to 99 | planfacts.order  | Did you mean planfacts.orders?
          orders = number from 10 to 99 | planfacts.orders | Bad value for planfacts.orders. '5' is not a whole number from 10 to 99.
          orders = number from 1 to 99  | planfacts.rows   | Unknown setting planfacts.rows.
          orders = number  from 9 to 1  | planfacts.reps   | planfacts-knobs.properties gives orders a bad range. '1' is not
          orders = number from 1 to 99  | planfacts.users  | own knob must be declared in planfacts-knobs.properties
          orders = 10                   | planfacts.orders | planfacts-knobs.properties has 'orders = 10'. Write a line such as
          timeout = number from 1 to 9  | planfacts.reps   | declares timeout, which is one of planfacts' own settings
          """)
  void aMistakeStopsTheRun(String declaration, String property, String message) throws IOException {
    declare(declaration);

    assertThatThrownBy(() -> Given.setting(property, "5", Configuration::readChecked))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFileInUtf16IsNamedAsSuch() throws IOException {
    declare("");
    Files.writeString(resources.resolve(Knob.FILE), "orders = number from 1 to 9", UTF_16);

    assertThatThrownBy(Configuration::readChecked).hasMessageContaining("is in UTF-16");
  }

  @Test
  void readingAnUndeclaredKnobGivesTheLineToAdd() throws IOException {
    declare("orders = number from 1 to 9");

    assertThatThrownBy(() -> Settings.numbers("planfacts.orders", List.of()))
        .hasMessageContaining("'orders = points from 1 to 1000' to planfacts-knobs.properties");
  }
}
