package io.github.planfacts.measure;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.report.chart.IntervalChart;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.timing.Ratio;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The table, the charts and the facts of a {@link CacheMatrix}. */
final class CacheMatrixReport {
  private static final String LEGEND =
      """
      evict off leaves the table cached, pg takes it out of shared buffers, and
      os out of the page cache too. Slowdown is against evict off, round by
      round, and low and high are the ends of its 99% interval.
      """;
  private static final String TOGGLE_LEGEND =
      """
      Times are trimmed geometric means of n rounds.
      Under test is %s. Reads, buffers and slowdown are with it off.
      pct is (on - off) / (on + off), which is about half the change: 8.1 means 18%% slower.
      """;

  private static final String MAIL_LEGEND =
      """
      Times are trimmed geometric means of n rounds. master has no patch.
      off and on have it, and set
      %s.
      pct is (on - off) / (on + off), about half the change: 8.1 is 18%% slower.
      evict off leaves the table cached, pg takes it out of shared buffers, and
      os out of the page cache too.
      """;

  private final String relation;
  private final Optional<Toggle> underTest;
  private final List<MatrixCell> cells = new ArrayList<>();
  private final Table table;
  private final Table forMail =
      new Table(List.of("statement group evict n master_ms off_ms on_ms pct".split(" ")));

  CacheMatrixReport(String relation, Optional<Toggle> underTest) {
    this.relation = relation;
    this.underTest = underTest;

    String times =
        underTest.isPresent()
            ? "off_ms slowdown low high on_ms on/off on/off_low on/off_high pct"
            : "ms slowdown low high";
    this.table = new Table(List.of(("statement group evict n reads buffers " + times).split(" ")));
  }

  void add(MatrixCell cell, EvidenceListener listener) {
    cells.add(cell);
    BiConsumer<String, Ratio> report =
        (what, ratio) -> listener.onFact(ratio.asFact(Fact.name(cell.label(), what)));
    cell.slowdown().ifPresent(ratio -> report.accept("slowdown", ratio));
    cell.effect()
        .map(ratio -> ratio.inverse().asSpeedUp(Fact.name(cell.label(), "speed-up with it on")))
        .ifPresent(listener::onFact);
    cell.master().ifPresent(master -> report.accept("off over master", cell.off().over(master)));

    List<String> row = rowOf(cell);
    row.add(Text.plain(Counter.SHARED_BLOCKS_READ.of(cell.plan().root()).orElseThrow()));
    row.add(String.valueOf(cell.plan().root().buffers().orElseThrow()));
    row.addAll(figures(cell.offMillis()));
    row.addAll(cell.slowdown().map(CacheMatrixReport::interval).orElse(List.of("", "", "")));
    if (cell.on().isPresent()) {
      row.addAll(figures(cell.onMillis().orElseThrow()));
      row.addAll(interval(cell.effect().orElseThrow()));
      row.add(percent(cell));
    }
    table.add(row);
    cell.masterMillis().ifPresent(master -> addForMail(cell, master));
  }

  private void addForMail(MatrixCell cell, double master) {
    List<String> row = rowOf(cell);
    row.addAll(figures(master, cell.offMillis(), cell.onMillis().orElseThrow()));
    row.add(percent(cell));
    forMail.add(row);
  }

  /** The columns that both tables start with. */
  private static List<String> rowOf(MatrixCell cell) {
    String rounds = String.valueOf(cell.off().count());
    return new ArrayList<>(
        List.of(cell.statement(), cell.group(), cell.eviction().toString(), rounds));
  }

  private static String percent(MatrixCell cell) {
    double off = cell.offMillis();
    double on = cell.onMillis().orElseThrow();
    return String.format(Locale.ROOT, "%.1f", 100 * (on - off) / (on + off));
  }

  private static List<String> interval(Ratio ratio) {
    return figures(ratio.estimate(), ratio.lower(), ratio.upper());
  }

  private static List<String> figures(double... numbers) {
    return Arrays.stream(numbers).mapToObj(number -> Text.significant(number, 3)).toList();
  }

  void save(EvidenceListener listener) {
    String name = "matrix_" + Text.fileName(relation);
    listener.onFile(name + ".txt", fullText());
    if (!forMail.isEmpty()) {
      listener.onFile(name + "_mail.txt", text());
      listener.onFile(name + "_mail.csv", forMail.csv());
    }
    listener.onFile(name + ".csv", table.csv());
    String chart = name + "_slowdowns.svg";
    listener.onFile(chart, svg("Evicted against cached, with 99% intervals", MatrixCell::slowdown));
    if (underTest.isPresent()) {
      chart = name + "_effects.svg";
      listener.onFile(chart, svg("On against off, with 99% intervals", MatrixCell::effect));
    }
    listener.onExhibit(name, new CacheMatrixExhibit(underTest, cells).showing(chart));
  }

  private String svg(String title, Function<MatrixCell, Optional<Ratio>> ratioOf) {
    List<IntervalChart.Row> rows = new ArrayList<>();
    for (MatrixCell cell : cells) {
      String kind = cell.eviction().toString();
      ratioOf
          .apply(cell)
          .ifPresent(ratio -> rows.add(new IntervalChart.Row(cell.label(), kind, ratio)));
    }
    return new IntervalChart(title, rows).svg();
  }

  String text() {
    return forMail.isEmpty()
        ? fullText()
        : forMail.text() + "\n" + MAIL_LEGEND.formatted(underTest.orElseThrow().values());
  }

  private String fullText() {
    return table.text()
        + "\n"
        + LEGEND
        + underTest
            .map(TOGGLE_LEGEND::formatted)
            .orElse("Times are medians of n rounds, so their ratio can differ from slowdown.\n");
  }
}
