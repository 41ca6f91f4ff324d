package io.github.planfacts.measure;

import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.IntervalChart;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.ResultsFolder;
import io.github.planfacts.internal.evidence.Table;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Eviction;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The table, the charts and the facts of a {@link CacheMatrix}. */
final class CacheMatrixReport {
  private static final String LEGEND =
      """
      Times are medians. Slowdown is against evict off. Intervals are at 99%.
      """;
  private static final String TOGGLE_LEGEND =
      """
      Under test is %s. Reads, buffers and slowdown are with it off.
      pct is (on - off) / (on + off), which is about half the change: 8.1 means 18%% slower.
      """;

  private final String relation;
  private final Optional<Toggle> underTest;
  private final Table table;
  private final List<IntervalChart.Row> slowdowns = new ArrayList<>();
  private final List<IntervalChart.Row> effects = new ArrayList<>();

  CacheMatrixReport(String relation, Optional<Toggle> underTest) {
    this.relation = relation;
    this.underTest = underTest;
    String times =
        underTest.isPresent()
            ? "off_ms slowdown low high on_ms on/off on/off_low on/off_high pct"
            : "ms slowdown low high";
    this.table = new Table(List.of(("statement group evict n reads buffers " + times).split(" ")));
  }

  /** A row, with its one variant, or with those that have the setting off and on. */
  record Cell(String statement, Eviction eviction, List<String> variants) {
    String base() {
      return variants.get(0);
    }
  }

  /** Each statement's cells come together, the warm one first. */
  void add(String group, List<Cell> cells, Timing timing) {
    String warm = "";
    for (Cell cell : cells) {
      String label = Fact.name(group, cell.statement() + ", evict " + cell.eviction());
      Plan plan = timing.plan(cell.base());
      List<String> row =
          new ArrayList<>(List.of(cell.statement(), group, cell.eviction().toString()));
      row.add(String.valueOf(timing.samples(cell.base()).size()));
      row.add(Text.plain(plan.root().number("Shared Read Blocks").orElseThrow()));
      row.add(String.valueOf(plan.root().buffers().orElseThrow()));
      row.add(Text.significant(timing.medianMillis(cell.base()), 3));
      if (cell.eviction() == Eviction.OFF) {
        warm = cell.base();
        row.addAll(List.of("", "", ""));
      } else {
        row.addAll(ratio(label, "slowdown", cell, timing.soFar(warm, cell.base()), slowdowns));
      }
      if (underTest.isPresent()) {
        row.addAll(effect(label, cell, timing));
      }
      table.add(row);
    }
    Journal.record(this::save);
  }

  private List<String> effect(String label, Cell cell, Timing timing) {
    String turnedOn = cell.variants().get(1);
    double off = timing.medianMillis(cell.base());
    double on = timing.medianMillis(turnedOn);
    List<String> columns = new ArrayList<>(List.of(Text.significant(on, 3)));
    columns.addAll(ratio(label, "on over off", cell, timing.soFar(cell.base(), turnedOn), effects));
    columns.add(String.format(Locale.ROOT, "%.1f", 100 * (on - off) / (on + off)));
    return columns;
  }

  private static List<String> ratio(
      String label, String what, Cell cell, Comparison ratio, List<IntervalChart.Row> chart) {
    chart.add(
        new IntervalChart.Row(
            label, cell.eviction().toString(), ratio.speedUp(), ratio.lower(), ratio.upper()));
    ratio.reportAs(Fact.name(label, what));
    return Stream.of(ratio.speedUp(), ratio.lower(), ratio.upper())
        .map(number -> Text.significant(number, 3))
        .toList();
  }

  private void save(Journal journal) {
    String name = "matrix_" + ResultsFolder.fileName(relation);
    journal.file(name + ".txt", text());
    journal.file(name + ".csv", table.csv());
    journal.file(
        name + "_slowdowns.svg",
        new IntervalChart("Time over the warm time, with 99% intervals", slowdowns).svg());
    underTest.ifPresent(
        toggle ->
            journal.file(
                name + "_effects.svg",
                new IntervalChart("Time on over time off (" + toggle + ")", effects).svg()));
  }

  String text() {
    return table.text() + "\n" + LEGEND + underTest.map(TOGGLE_LEGEND::formatted).orElse("");
  }
}
