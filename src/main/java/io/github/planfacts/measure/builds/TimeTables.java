package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * The tables of times and of throughput. Each row has the two figures that its change follows from.
 */
final class TimeTables {
  static final String LEGEND =
      "The servers took turns for n rounds. Each row compares two of them round by round. From ten rounds on, it leaves out the fifth of the rounds with the highest ratio and the fifth with the lowest. Its figures are the geometric means of the rest, and its change has a 99.9% interval. An A/A row has a second server of the baseline in the candidate's place, and so shows the noise. A row reads faster or slower if its whole interval is beyond 2% plus the change in its A/A row.";
  private static final int FEWEST_FOR_P99 = 100;

  /** Only the end of an interval over very few rounds is ever larger. */
  private static final int MOST_PERCENT = 99_999;

  private TimeTables() {}

  static String statements(List<QueryResult> queries) {
    Table table = table("time, ms");
    for (QueryResult query : queries) {
      query
          .latency()
          .ifPresent(latency -> add(table, query.name(), latency, UnaryOperator.identity()));
    }
    return table.isEmpty() ? "" : table.text(Mail.WIDTH);
  }

  static String planning(List<QueryResult> queries) {
    Table table = table("planning, ms");
    for (QueryResult query : queries) {
      query
          .planning()
          .ifPresent(latency -> add(table, query.name(), latency, UnaryOperator.identity()));
    }
    return table.isEmpty() ? "" : table.text(Mail.WIDTH);
  }

  static String script(ScriptResult script) {
    Table table = table("");
    add(table, "tps", script.perTransaction(), times -> times.asRates(1_000));
    add(table, "median, ms", script.median(), UnaryOperator.identity());
    add(table, "p99, ms", script.p99(), UnaryOperator.identity());
    return Mail.paragraph(
            "pgbench: "
                + script.name()
                + (script.isOnCopies() ? ", each run on a new copy of the database" : ""))
        + table.text(Mail.WIDTH)
        + (script.fewestTransactions() >= FEWEST_FOR_P99
            ? ""
            : Mail.paragraph(
                "A run had only %s, so its p99 is about its slowest. Longer runs tell more."
                    .formatted(Text.counted(script.fewestTransactions(), "transaction"))));
  }

  private static Table table(String title) {
    return new Table(List.of(title, "baseline", "candidate", "change", "interval", "n", "reading"));
  }

  private static void add(Table table, String name, Latency latency, UnaryOperator<Pairing> shown) {
    table.add(row(name, shown.apply(latency.change()), latency.reading()));
    table.add(row("(A/A)", shown.apply(latency.control()), ""));
  }

  private static List<String> row(String name, Pairing times, String reading) {
    Ratio ratio = times.ratio();
    return List.of(
        name,
        figure(times.second()),
        figure(times.first()),
        change(ratio.estimate()),
        change(ratio.lower()) + " " + change(ratio.upper()),
        String.valueOf(ratio.rounds()),
        reading);
  }

  /** Four digits let a reader work the change out. */
  static String figure(double value) {
    return value >= 1_000
        ? Text.grouped(value)
        : BigDecimal.valueOf(value).round(new MathContext(4)).toPlainString();
  }

  static String change(double ratio) {
    double percent = 100 * (ratio - 1);
    return percent > MOST_PERCENT
        ? ">" + MOST_PERCENT + "%"
        : String.format(Locale.ROOT, percent < 999.95 ? "%+.1f%%" : "%+.0f%%", percent);
  }
}
