package io.github.planfacts.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Retakes the README's picture. After a green {@code ./mvnw verify}, run {@code ./mvnw test
 * -Dtest=ReportPicture}. It needs chromium on the PATH.
 */
class ReportPicture {
  @Test
  void ofTheCrossover(@TempDir Path folder) throws IOException {
    Path report = Path.of("target/allure-report/index.html");
    assertThat(report).as("The report of ./mvnw verify").exists();

    String counts =
        Browser.use(
            report,
            """
            see((await find(".counts")).innerText);
            const isCrossover = (test) => test.result.fullName.endsWith("$Crossover.time");
            location.hash = TESTS.find(isCrossover).link;
            await find(".description__text", "They cross at");
            """,
            "readme",
            folder);

    assertThat(counts).doesNotContain("broken", "set-up error");
    Files.copy(
        Browser.screenshot("readme"),
        Path.of("docs/report.png"),
        StandardCopyOption.REPLACE_EXISTING);
  }
}
