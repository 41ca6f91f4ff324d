package io.github.planfacts.report.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.text.Text;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the report and the files write figures, and in which order. */
class WordsTest {
  @ParameterizedTest
  @CsvSource({
    "1, findings, 1 finding",
    "at most 1, heap fetches, at most 1 heap fetch",
    "1, queries of tables, 1 query of tables",
    "1, caches, 1 cache",
    "1, ms, 1 ms",
    "1, tps, 1 tps",
    "0.1, rows, 0.1 rows",
    "21, rows, 21 rows"
  })
  void aUnitAgreesWithItsFigure(String figure, String unit, String both) {
    assertThat(Text.withUnit(figure, unit)).isEqualTo(both);
  }

  @ParameterizedTest
  @CsvSource({"0.4695, 2.13x faster", "2.13, 2.13x slower", "0.9999, 1x"})
  void aRatioOfTimesNamesItsDirection(double ratio, String words) {
    assertThat(Text.fasterOrSlower(ratio)).isEqualTo(words);
  }

  @Test
  void pointsAreListedByTheirNumbersAndAllElseKeepsItsPlace() {
    List<String> measured =
        List.of("n=1, b", "n=900, b", "last win", "n=1, a", "n=20: rows", "n=5, b");

    assertThat(PointOrder.sorted(measured, name -> name))
        .containsExactly("n=1, b", "n=1, a", "last win", "n=5, b", "n=20: rows", "n=900, b");
  }
}
