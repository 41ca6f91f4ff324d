package io.github.planfacts.measure;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.report.chart.IntervalChart;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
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
      evict off leaves the table cached, pg takes it out of shared buffers, and
      os out of the page cache too. Times are medians of n rounds. Slowdown is
      against evict off, and low and high are the ends of its 99% interval.
      """;
  private static final String TOGGLE_LEGEND =
      """
      Under test is %s. Reads, buffers and slowdown are with it off.
      pct is (on - off) / (on + off), which is about half the change: 8.1 means 18%% slower.
      """;

  private static final String MAIL_LEGEND =
      """
      Times are medians. master has no patch. off and on have it, and set
      %s.
      pct is (on - off) / (on + off), about half the change: 8.1 is 18%% slower.
      evict off leaves the table cached, pg takes it out of shared buffers, and
      os out of the page cache too.
      """;

  private final String relation;
  private final Optional<Toggle> underTest;
  private final CacheMatrixExhibit exhibit;
  private final Table table;
  private final Table forMail =
      new Table(List.of("statement group evict n master_ms off_ms on_ms pct".split(" ")));
  private final List<IntervalChart.Row> slowdowns = new ArrayList<>();
  private final List<IntervalChart.Row> effects = new ArrayList<>();

  CacheMatrixReport(String relation, Optional<Toggle> underTest) {
    this.relation = relation;
    this.underTest = underTest;
    this.exhibit = new CacheMatrixExhibit(underTest);
    String times =
        underTest.isPresent()
            ? "off_ms slowdown low high on_ms on/off on/off_low on/off_high pct"
            : "ms slowdown low high";
    this.table = new Table(List.of(("statement group evict n reads buffers " + times).split(" ")));
  }

  /**
   * One row of the table. It has one variant, or two: with the setting off and with it on. A third
   * may run on a server without the patch.
   */
  record Cell(String statement, Eviction eviction, List<String> variants, Optional<String> master) {
    String base() {
      return variants.get(0);
    }
  }

  /** Adds a group's rows. Each statement's cells must be adjacent, with the warm one first. */
  void add(String group, List<Cell> cells, Timing timing, EvidenceListener listener) {
    String warm = "";
    for (Cell cell : cells) {
      String label = Fact.name(group, cell.statement() + ", evict " + cell.eviction());
      Plan plan = timing.plan(cell.base());
      List<String> row =
          new ArrayList<>(List.of(cell.statement(), group, cell.eviction().toString()));
      row.add(String.valueOf(timing.samples(cell.base()).size()));
      row.add(Text.plain(Counter.SHARED_BLOCKS_READ.of(plan.root()).orElseThrow()));
      row.add(String.valueOf(plan.root().buffers().orElseThrow()));
      row.add(Text.significant(timing.medianMillis(cell.base()), 3));
      if (cell.eviction() == Eviction.OFF) {
        warm = cell.base();
        row.addAll(List.of("", "", ""));
      } else {
        row.addAll(
            ratio(label, "slowdown", cell, timing.soFar(warm, cell.base()), slowdowns, listener));
      }
      if (underTest.isPresent()) {
        row.addAll(effect(label, cell, timing, listener));
      }
      table.add(row);
      exhibit.add(shown(label, cell, warm, timing));
      cell.master().ifPresent(master -> addForMail(group, cell, master, timing, listener));
    }
    save(listener);
  }

  private CacheMatrixExhibit.Row shown(String label, Cell cell, String warm, Timing timing) {
    String reference = underTest.isPresent() ? cell.base() : warm;
    return new CacheMatrixExhibit.Row(
        label,
        Stream.concat(cell.master().stream(), cell.variants().stream())
            .map(timing::medianMillis)
            .toList(),
        Optional.of(cell.variants().get(cell.variants().size() - 1))
            .filter(variant -> !variant.equals(reference))
            .map(variant -> timing.soFar(reference, variant)));
  }

  private List<String> effect(String label, Cell cell, Timing timing, EvidenceListener listener) {
    String turnedOn = cell.variants().get(1);
    double off = timing.medianMillis(cell.base());
    double on = timing.medianMillis(turnedOn);
    List<String> columns = new ArrayList<>(List.of(Text.significant(on, 3)));
    columns.addAll(
        ratio(label, "on over off", cell, timing.soFar(cell.base(), turnedOn), effects, listener));
    columns.add(percent(off, on));
    return columns;
  }

  private void addForMail(
      String group, Cell cell, String master, Timing timing, EvidenceListener listener) {
    double off = timing.medianMillis(cell.base());
    double on = timing.medianMillis(cell.variants().get(1));
    forMail.add(
        List.of(
            cell.statement(),
            group,
            cell.eviction().toString(),
            String.valueOf(timing.samples(master).size()),
            Text.significant(timing.medianMillis(master), 3),
            Text.significant(off, 3),
            Text.significant(on, 3),
            percent(off, on)));
    listener.onFact(
        timing
            .soFar(master, cell.base())
            .asFact(
                Fact.name(
                    Fact.name(group, cell.statement() + ", evict " + cell.eviction()),
                    "off over master")));
  }

  private static String percent(double off, double on) {
    return String.format(Locale.ROOT, "%.1f", 100 * (on - off) / (on + off));
  }

  private static List<String> ratio(
      String label,
      String what,
      Cell cell,
      Comparison ratio,
      List<IntervalChart.Row> chart,
      EvidenceListener listener) {
    chart.add(
        new IntervalChart.Row(
            label, cell.eviction().toString(), ratio.speedUp(), ratio.lower(), ratio.upper()));
    listener.onFact(ratio.asFact(Fact.name(label, what)));
    return Stream.of(ratio.speedUp(), ratio.lower(), ratio.upper())
        .map(number -> Text.significant(number, 3))
        .toList();
  }

  private void save(EvidenceListener listener) {
    String name = "matrix_" + Text.fileName(relation);
    listener.onFile(name + ".txt", fullText());
    if (!forMail.isEmpty()) {
      listener.onFile(name + "_mail.txt", text());
      listener.onFile(name + "_mail.csv", forMail.csv());
    }
    listener.onFile(name + ".csv", table.csv());
    listener.onFile(
        name + "_slowdowns.svg",
        new IntervalChart("Times as slow as when cached, with 99% intervals", slowdowns).svg());
    underTest.ifPresent(
        toggle ->
            listener.onFile(
                name + "_effects.svg",
                new IntervalChart("Time on over time off: left of 1x is a gain", effects).svg()));
    listener.onExhibit(
        name, exhibit.showing(name + (underTest.isPresent() ? "_effects.svg" : "_slowdowns.svg")));
  }

  String text() {
    return forMail.isEmpty()
        ? fullText()
        : forMail.text() + "\n" + MAIL_LEGEND.formatted(underTest.orElseThrow().values());
  }

  private String fullText() {
    return table.text() + "\n" + LEGEND + underTest.map(TOGGLE_LEGEND::formatted).orElse("");
  }
}
