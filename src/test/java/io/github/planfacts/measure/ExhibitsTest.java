package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.server.Capability;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.OpenJournal;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sentence at the top of a test's page, and its charts against its files. */
class ExhibitsTest extends OnItems {
  @TempDir Path folder;

  private static Map<String, String> points(Journal journal, String chart) throws IOException {
    return Pattern.compile("<title>(.*): (.*)</title>")
        .matcher(Files.readString(journal.files().get(chart)))
        .results()
        .collect(Collectors.toMap(point -> point.group(1), point -> point.group(2)));
  }

  private static Map<String, String> medians(Journal journal) throws IOException {
    return CSVParser.parse(Files.readString(journal.files().get("timings.csv")), CSVFormat.DEFAULT)
        .stream()
        .skip(1)
        .collect(
            Collectors.toMap(
                row -> row.get(0), row -> Text.grouped(Double.parseDouble(row.get(3)))));
  }

  @Test
  void everyChartOfASweepHasTheMediansOfItsFilesWithTheirIntervals() throws IOException {
    Sql sum = Sql.of("SELECT sum(k) FROM t WHERE id < 500");
    try (OpenJournal open = new OpenJournal(folder)) {
      Sweep sweep =
          Sweep.over(
              db,
              "n",
              List.of(1L, 2L),
              n ->
                  List.of(
                      Sql.of("SELECT pg_sleep(0.01)").named("slow"),
                      sum.named("a"),
                      sum.named("b")));

      sweep.reportCrossingByTime("a", "slow");
      sweep.reportCrossingByTime("b", "slow");
      sweep.reportLoss("a"); // The two are equal, and yet this takes no more samples.

      Map<String, String> medians = new HashMap<>();
      medians(open.journal)
          .forEach(
              (variant, ms) -> medians.put(variant.replaceFirst("n=(.), (.*)", "$2 at $1"), ms));
      for (String chart : List.of("a_against_slow_by_time.svg", "b_against_slow_by_time.svg")) {
        assertThat(points(open.journal, chart))
            .hasSize(6)
            .allSatisfy(
                (point, value) ->
                    assertThat(value).startsWith(medians.get(point) + " (").contains(" to "));
        assertThat(Files.readString(open.journal.files().get(chart)).split("class='interval'", -1))
            .hasSize(7);
      }
    }
  }

  @Test
  void aSweepSaysWhereItCrossesInItsOwnUnit() throws IOException {
    try (OpenJournal open = new OpenJournal(folder)) {
      SweepTest.buffers(db, 1L, 100L).withUnit("rows fetched").crossingByBuffers("rising", "flat");
      SweepTest.buffers(db, 1L, 2L).crossingByBuffers("flat", "rising");

      assertThat(open.journal.exhibits())
          .extracting(Exhibit::answer)
          .containsExactly(
              "By buffers, \"rising\" beats \"flat\" up to 36 rows fetched, and loses from 38 rows fetched.",
              "By buffers, \"flat\" does not start ahead of \"rising\", and loses at n=1.");
      assertThat(open.journal.files().get("rising_against_flat_by_buffers.svg"))
          .content()
          .contains(">n: rows fetched<");
    }
  }

  @Test
  void aSweepOverAShareGivesPercentagesAndListsItsPlansInOrder() throws IOException {
    try (OpenJournal open = new OpenJournal(folder)) {
      SweepTest.buffers(db, 1L, 100L)
          .withUnit("matching rows per 1,000")
          .crossingByBuffers("rising", "flat");

      assertThat(open.journal.exhibits().get(0).answer())
          .endsWith("up to 3.6% of the rows (n=36), and loses from 3.8% of the rows (n=38).");
      assertThat(open.journal.files().get("rising_against_flat_by_buffers.svg"))
          .content()
          .contains("crosses between 3.6% and 3.8%", ">10%<", "Both axes are logarithmic");
      assertThat(open.journal.plans())
          .extracting(plan -> Long.valueOf(plan.origin().name().replaceAll("\\D", "")))
          .contains(1L, 38L, 100L)
          .isSorted();
    }
  }

  @Test
  void aMatrixNamesTheCellsThatGainAndAgreesWithItsSamples() throws IOException {
    TestServer.get().require(Capability.EVICTION);
    Sql pausing =
        Sql.of("SELECT sum(k), pg_sleep(current_setting('my.pause')::float) FROM t WHERE id = 1")
            .named("scan");
    try (OpenJournal open = new OpenJournal(folder)) {
      Journal journal = open.journal;
      CacheMatrix.of("t", Toggle.of("my.pause", "0.04", "0")).measure("", db, pausing);

      Exhibit exhibit = journal.exhibits().get(0);
      double[] on = journal.samples().get("scan, evict pg, on").millis();
      double[] off = journal.samples().get("scan, evict pg, off").millis();
      double ratio =
          Ratio.of(
                  IntStream.range(0, on.length)
                      .mapToDouble(round -> on[round] / off[round])
                      .toArray(),
                  0.01)
              .estimate();
      Pairing shown = new Samples(on).pairedWith(new Samples(off), 0.01);
      assertThat(shown.first() / shown.second()).isCloseTo(ratio, Percentage.withPercentage(1e-6));
      assertThat(exhibit.answer())
          .startsWith("With my.pause=0, 3 of 3 cells are faster (")
          .containsPattern("\\([\\d.]+x for \"scan, evict ")
          .endsWith("and no cell is clearly slower.");
      assertThat(exhibit.legend())
          .contains("pg takes it out of PostgreSQL's shared buffers", "my.pause to 0.04 and to 0");
      assertThat(points(journal, exhibit.chart().orElseThrow()))
          .containsEntry("scan, evict pg", Text.times(1 / ratio) + " faster");
      assertThat(journal.facts())
          .extracting(fact -> fact.name() + " = " + fact.measured())
          .contains("scan, evict pg: speed-up with it on = " + Text.plain(1 / ratio));
      assertThat(exhibit.table().orElseThrow().rows())
          .startsWith(List.of("Cell", "Off", "On", "On against off"))
          .contains(
              List.of(
                  "scan, evict pg",
                  Text.grouped(shown.second()),
                  Text.grouped(shown.first()),
                  Text.times(1 / ratio) + " faster"));
    }
  }
}
