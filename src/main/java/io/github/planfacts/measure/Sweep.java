package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.LineChart;
import io.github.planfacts.internal.evidence.ResultsFolder;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.ToDoubleBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Variants of a statement over a range of one parameter. Each plan, result and time is measured
 * once, when first asked for, so tests can share a sweep. {@code planfacts.sweepReps} fixes the
 * number of timed rounds.
 */
public final class Sweep {
  private final PgSession db;
  private final String parameter;
  private final List<Long> points;
  private final LongFunction<List<Sql>> variants;
  private final Map<Long, SweepPoint> measured = new HashMap<>();

  private Sweep(
      PgSession db, String parameter, List<Long> points, LongFunction<List<Sql>> variants) {
    this.db = db;
    this.parameter = parameter;
    this.points = points;
    this.variants = variants;
  }

  /**
   * A sweep over two points or more.
   *
   * @param variants the named statements for a value, which may lie between the points
   */
  public static Sweep over(
      PgSession db, String parameter, List<Long> points, LongFunction<List<Sql>> variants) {
    List<Long> ascending = points.stream().distinct().sorted().toList();
    if (ascending.size() < 2) {
      throw new SetupException("A sweep needs two different points or more, not " + points + ".");
    }
    return new Sweep(db, parameter, ascending, variants);
  }

  /**
   * For any statement with a parameter: times the planner's choice against a forced Index Scan and
   * a forced Seq Scan, claiming nothing. Skips the running test under {@code
   * planfacts.timings=off}.
   *
   * @return as text, where the plan switches, where the speeds cross, and what the choice loses
   */
  public static String reportScans(
      PgSession db, String parameter, List<Long> points, LongFunction<Sql> statement) {
    return new ScanSweep(
            over(db, parameter, points, value -> ScanSweep.variants(statement.apply(value))))
        .report();
  }

  /** The points, ascending. */
  public List<Long> points() {
    return points;
  }

  /** A variant's analyzed plan at a value, after a warm-up. */
  public Plan plan(String variant, long value) {
    return at(value).plan(variant);
  }

  /** A variant's result at a value. */
  public List<List<@Nullable Object>> rows(String variant, long value) {
    return at(value).rows(variant);
  }

  /** Finds the exact value at which {@code first} comes to need more buffers. Assert the result. */
  public Crossing crossingByBuffers(String first, String second) {
    Crossing crossing = new Crossings(this, first, second).byBuffers();
    chart("Buffers", crossing, (point, variant) -> (double) point.buffers(variant));
    return crossing;
  }

  /** Finds the points between which {@code first} comes to take longer. Assert the result. */
  public Crossing crossingByTime(String first, String second) {
    return chartedByTime(new Crossings(this, first, second).byTime());
  }

  /** Puts a crossing by time in the report, claiming nothing, and so sampling only briefly. */
  public Crossing reportCrossingByTime(String first, String second) {
    return chartedByTime(new Crossings(this, first, second).byTimeUnclaimed());
  }

  /**
   * Reports, and gives, each exact value at which a variant's plan takes another shape. A change
   * that is undone before the next point is not seen.
   */
  public List<Long> reportPlanSwitches(String variant) {
    List<Long> switches = new ArrayList<>();
    long from = points.get(0);
    for (long to : points) {
      while (!shape(variant, from).equals(shape(variant, to))) {
        String before = shape(variant, from);
        from = Crossings.firstChange(from, to, value -> !shape(variant, value).equals(before));
        switches.add(from);
        Plan plan = db.explain(at(from).statement(variant));
        String scan = PlanText.firstScan(plan).orElse(plan.root()).type();
        report(Fact.name(variant, "switches to " + scan), String.valueOf(from), parameter, "");
      }
      from = to;
    }
    return switches;
  }

  /** Reports at each point a variant's time over the fastest other's: above 1, it loses. */
  public void reportLoss(String variant) {
    points.forEach(value -> reportLoss(variant, value));
  }

  Comparison reportLoss(String variant, long value) {
    Timing timing = at(value).timing();
    String best =
        at(value).variants().stream()
            .filter(other -> !other.equals(variant))
            .min(Comparator.comparing(timing::median))
            .orElseThrow(() -> new SetupException("A loss needs a second variant in the sweep."));
    Comparison loss = timing.compare(best, variant);
    report(
        Fact.name(at(value).statement(variant).name(), "time over the best other"),
        Text.plain(loss.speedUp()),
        "x",
        best + ": " + loss);
    return loss;
  }

  SweepPoint at(long value) {
    return measured.computeIfAbsent(
        value, key -> new SweepPoint(db, label(key), variants.apply(key)));
  }

  String parameter() {
    return parameter;
  }

  String label(long value) {
    return parameter + "=" + value;
  }

  private String shape(String variant, long value) {
    return Journal.unrecorded(() -> db.explain(at(value).statement(variant))).shape();
  }

  private Crossing chartedByTime(Crossing crossing) {
    chart("Median ms", crossing, (point, variant) -> point.timing().medianMillis(variant));
    return crossing;
  }

  private void chart(
      String unit, Crossing crossing, ToDoubleBiFunction<SweepPoint, String> measure) {
    Map<String, List<Double>> series = new LinkedHashMap<>();
    for (String variant : at(points.get(0)).variants()) {
      series.put(
          variant,
          points.stream().map(value -> measure.applyAsDouble(at(value), variant)).toList());
    }
    Optional<LineChart.Band> band = Optional.empty();
    if (crossing.lastWin().isPresent() && crossing.firstLoss().isPresent()) {
      long from = crossing.lastWin().getAsLong();
      long to = crossing.firstLoss().getAsLong();
      band = Optional.of(new LineChart.Band(from, to, "crosses between " + from + " and " + to));
    }
    String svg =
        new LineChart(unit + ": " + crossing.name(), parameter, points, series, band).svg();
    Journal.record(journal -> journal.file(ResultsFolder.fileName(crossing.name()) + ".svg", svg));
  }

  private static void report(String fact, String measured, String unit, String detail) {
    Journal.record(journal -> journal.fact(fact, measured, unit, Verdict.REPORTED, detail));
  }
}
