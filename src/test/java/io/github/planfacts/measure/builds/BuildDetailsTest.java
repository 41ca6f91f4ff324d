package io.github.planfacts.measure.builds;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.timing.Samples;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parts of a comparison of builds that need no server. */
class BuildDetailsTest {
  @Test
  void flagsThatChangeTheCodeAreToldFromThoseThatDoNot() {
    Map<String, String> plain =
        Map.of("CFLAGS", "-Wall -O2 -fdebug-prefix-map=/a=/b", "CONFIGURE", " '--prefix=/opt/a'");

    assertThat(
            new BuildFlags(plain, Map.of("CFLAGS", "-O2 -Wextra", "CONFIGURE", "'--prefix=/opt/b'"))
                .differences())
        .isEmpty();
    assertThat(
            new BuildFlags(
                    plain,
                    Map.of("CFLAGS", "-Os -fprofile-use=/p", "CONFIGURE", "'--enable-cassert'"))
                .differences())
        .contains(
            "CFLAGS of the baseline only: -O2",
            "CFLAGS of the candidate only: -Os -fprofile-use=/p",
            "CONFIGURE of the candidate only: --enable-cassert");
    assertThat(
            new BuildFlags(Map.of("CFLAGS", "-O0 -O2"), Map.of("CFLAGS", "-O2 -O0")).differences())
        .contains("CFLAGS of the candidate only: the order -O2 -O0");
    assertThat(
            new BuildFlags(Map.of("compiler", "gcc 12"), Map.of("compiler", "gcc 14"))
                .differences())
        .contains("compiler of the candidate only: gcc 14");
  }

  @Test
  void theFunctionsShownAreThoseWhoseSizeDiffersWhateverTheirNames() {
    Map<String, Long> before =
        FunctionSizes.parse(
            "0a 10 t IndexOnlyNext\n1a 02 t IndexOnlyNext.cold\n4a 40 t SeqNext\n5a 08 D data");
    Map<String, Long> after =
        FunctionSizes.parse("2a 20 T any_name\n2a 20 T any_name\n9a 40 t SeqNext\n5a 10 D data");

    assertThat(new FunctionSizes(before, after).text())
        .startsWith(
            """
            function, bytes    baseline  candidate
            IndexOnlyNext            18          -
            any_name                  -         32
            all 2 that differ        18         32
            """);
    assertThat(new FunctionSizes(before, before).text()).startsWith("No function differs");
    assertThat(new FunctionSizes(before, Map.of()).text()).startsWith("Function sizes need nm");
  }

  @Test
  void ofManyFunctionsTheGreatestChangesAreShownAndAllAreSaved() {
    Map<String, Long> grown =
        LongStream.rangeClosed(1, 30).boxed().collect(Collectors.toMap(n -> "f" + n, n -> n));
    FunctionSizes sizes = new FunctionSizes(Map.of("f1", 1L), grown);

    assertThat(sizes.text()).contains("f30 ", "f11 ", "all 29 that differ").doesNotContain("f10 ");
    assertThat(sizes.csv().lines()).hasSize(30);
  }

  /** An Append of Seq Scans, each with these keys. */
  private static Plan append(String... scans) {
    return Plan.fromJson(
        Stream.of(scans)
            .map(scan -> "{'Node Type': 'Seq Scan', 'Relation Name': " + scan + "}")
            .collect(Collectors.joining(",", "{'Plan': {'Node Type': 'Append', 'Plans': [", "]}}"))
            .replace('\'', '"'));
  }

  @Test
  void aDiffKeepsTheCommonLinesAtBothEnds() {
    assertThat(
            Differences.ofShapes(append("'a'", "'b'", "'z'"), append("'a'", "'c'", "'d'", "'z'")))
        .contains(
            """
              Append
                Seq Scan on a
            -   Seq Scan on b
            +   Seq Scan on c
            +   Seq Scan on d
                Seq Scan on z\
            """);
    assertThat(Differences.ofShapes(append("'a'", "'a'"), append("'a'")))
        .contains("  Append\n    Seq Scan on a\n-   Seq Scan on a");
    assertThat(Differences.ofShapes(append("'a'", "'a'"), append("'a'", "'b'", "'a'", "'a'")))
        .get()
        .asString()
        .isEqualTo(
            "  Append\n    Seq Scan on a\n+   Seq Scan on b\n+   Seq Scan on a\n    Seq Scan on a");
  }

  @Test
  void anotherSchemaOrCountOfWorkersIsAnotherPlan() {
    assertThat(
            Differences.ofShapes(
                append("'a', 'Schema': 'pg_temp_3'"), append("'a', 'Schema': 'pg_temp_4'")))
        .isEmpty();
    assertThat(
            Differences.ofShapes(
                append("'a', 'Schema': 'old'"), append("'a', 'Workers Planned': 2")))
        .contains("  Append\n-   Seq Scan on a in old\n+   Seq Scan on a, workers: 2");
  }

  @Test
  void aNullIsNotItsName() {
    assertThat(
            Differences.ofRows(
                Differences.counted(List.of(Arrays.asList("same", null))),
                Differences.counted(List.of(List.of("same", "NULL")))))
        .contains("Of the row ('same', NULL), the baseline gives 1 and the candidate 0.");
  }

  @ParameterizedTest
  @CsvSource({
    "0.9, 1.01, 1, faster",
    "1.1, 1.01, 1, slower",
    "1, 1.001, 1, same",
    "1.02, 1.01, 1, unclear",
    "0.98, 1.01, 1, unclear",
    "0.9, 1.01, 1.1, unclear",
    "1.1, 1.01, 0.92, unclear"
  })
  void aReadingClearsTheMarginAndTheControl(
      double candidate, double swing, double twin, String reading) {
    Samples swinging =
        new Samples(
            IntStream.range(0, 24)
                .mapToDouble(round -> candidate * (round % 2 == 0 ? swing : 1 / swing))
                .toArray());

    assertThat(new Latency(new PerServer<>(steady(1), swinging, steady(twin))).reading())
        .isEqualTo(reading);
  }

  private static Samples steady(double millis) {
    return new Samples(DoubleStream.generate(() -> millis).limit(24).toArray());
  }
}
