package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** The sweep of {@link Sweep#reportScans}. */
record ScanSweep(Sweep sweep, TestContext context) {
  private static final String PLANNER = "planner";
  private static final String INDEX = "forced index";
  private static final String SEQ = "forced seq";

  static List<Sql> variants(Sql sql) {
    Sql noBitmaps = sql.with("enable_bitmapscan", "off");
    return List.of(
        sql.named(PLANNER),
        noBitmaps.with("enable_seqscan", "off").named(INDEX),
        noBitmaps.with("enable_indexscan", "off").named(SEQ));
  }

  String report() {
    Timing.requireTimings(context.configuration());
    Table table =
        new Table(
            List.of(
                sweep.parameter(),
                "planner's scan",
                "ms",
                "index ms",
                "seq ms",
                "planner over best"));
    for (long value : sweep.points()) {
      if (sweep.plan(INDEX, value).nodes().stream().allMatch(node -> node.index().isEmpty())) {
        throw new SetupException(
            "At %s no index can be forced, so there is nothing to compare. Create one that serves the statement."
                .formatted(sweep.label(value)));
      }
      Plan chosen = sweep.plan(PLANNER, value);
      sweep.reportLoss(PLANNER, value, context);
      Timing timing = sweep.timing(context).at(value);
      Function<String, Pairing> against =
          variant ->
              timing.samples(PLANNER).pairedWith(timing.samples(variant), Ratio.REPORT_ERROR_RATE);
      Pairing loss = against.apply(sweep.bestBeside(PLANNER, value, context));
      List<String> row = new ArrayList<>(List.of(String.valueOf(value), chosen.mainNode().type()));
      DoubleStream.of(loss.first(), against.apply(INDEX).second(), against.apply(SEQ).second())
          .forEach(millis -> row.add(Text.significant(millis, 3)));
      row.add(Text.significant(loss.ratio().estimate(), 3) + "x");
      table.add(row);
    }
    List<Long> switches = sweep.reportPlanSwitches(PLANNER);
    Crossing crossing = sweep.reportCrossingByTime(INDEX, SEQ);
    String text =
        "%s\nThe plan switches at: %s\nThe index last clearly wins at: %s\nIt first clearly loses at: %s\n"
            .formatted(
                table.text(),
                at(switches.stream().mapToLong(Long::longValue)),
                at(crossing.lastWin().stream()),
                at(crossing.firstLoss().stream()));
    context.listener().onFile("scans_by_" + Text.fileName(sweep.parameter()) + ".txt", text);
    return text;
  }

  private String at(LongStream values) {
    String labels = values.mapToObj(sweep::label).collect(Collectors.joining(", "));
    return labels.isEmpty() ? "no point" : labels;
  }
}
