package io.github.planfacts.versions;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VersionTableTest {
  @TempDir Path folder;

  private Path facts(String rows) throws IOException {
    return Files.writeString(
        folder.resolve("facts.csv"), "story,fact,measured,unit,verdict\n" + rows);
  }

  @Test
  void differencesComeFirstAndAFailureIsOne() throws IOException {
    VersionTable table = new VersionTable();
    table.add(
        "18",
        facts(
            """
            S,a test,,,holds
            S,pages,100,,holds
            S,pages,7,,holds
            S,n<5|scan,Seq Scan,,holds
            S,fetches,1,rows,holds
            S,sum,5,,holds
            S,commits lost,31,,reported
            """));
    table.add(
        "19",
        facts(
            """
            S,a test,,,inconclusive
            S,pages,104,,holds
            S,pages,7,,holds
            S,n<5|scan,Index Scan,,holds
            S,fetches,0,rows,holds
            S,sum,5,,broken
            S,waits,3,waits,reported
            S,commits lost,200,,reported
            S,a time,,,skipped
            """));

    assertThat(table.markdown("rows=5").lines().filter(line -> line.matches("(With|##|\\| S ).*")))
        .containsExactly(
            "With rows=5.",
            "## Differences (4)",
            "| S | n\\<5\\|scan | Seq Scan | Index Scan |",
            "| S | fetches, rows | 1 | 0 |",
            "| S | sum | 5 | 5 broken |",
            "| S | a test | - | inconclusive |",
            "## Differences under 5% (1)",
            "| S | pages | 100 | 104 |",
            "## Varying from run to run, whatever the version (1)",
            "| S | commits lost | 31 | 200 |",
            "## The same wherever measured (1)",
            "| S | pages (2) | 7 | 7 |",
            "## Measured on one version (1)",
            "| S | waits | - | 3 |");
  }
}
