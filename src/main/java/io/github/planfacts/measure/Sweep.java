package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Variants of a statement over a range of one parameter. Each plan, result and time is measured
 * once, when first asked for, so tests can share a sweep. {@code planfacts.sweepReps} fixes the
 * number of timed rounds.
 */
public final class Sweep {
  private final PgSession db;
  private final String parameter;
  private final String unit;
  private final List<Long> points;
  private final LongFunction<List<Sql>> variants;
  private final Map<Long, SweepPoint> measured = new HashMap<>();
  private @Nullable SweepTiming timing;

  private Sweep(
      PgSession db,
      String parameter,
      String unit,
      List<Long> points,
      LongFunction<List<Sql>> variants) {
    this.db = db;
    this.parameter = parameter;
    this.unit = unit;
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
    return new Sweep(db, parameter, "", ascending, variants);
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
    Sweep sweep = over(db, parameter, points, value -> ScanSweep.variants(statement.apply(value)));
    return new ScanSweep(sweep, CurrentTest.context()).report();
  }

  /**
   * The same sweep, not yet measured, whose report says what the parameter counts. Give the words
   * that follow a value, such as {@code rows fetched}. If they name a whole, as {@code matching
   * rows per 1,000} does, the report gives percentages.
   */
  public Sweep withUnit(String unit) {
    return new Sweep(db, parameter, unit, points, variants);
  }

  /** The points, ascending. */
  public List<Long> points() {
    return points;
  }

  /** A variant's analyzed plan at a value, after a warm-up. */
  public Plan plan(String variant, long value) {
    return at(value).plan(variant, CurrentTest.context());
  }

  /** A variant's result at a value. */
  public List<List<@Nullable Object>> rows(String variant, long value) {
    return at(value).rows(variant);
  }

  /** Finds the exact value at which {@code first} comes to need more buffers. Assert the result. */
  public Crossing crossingByBuffers(String first, String second) {
    TestContext context = CurrentTest.context();
    Crossing crossing =
        new Crossings(new LiveSeries(this, unit, context), first, second, context).byBuffers();
    new SweepExhibit(new LiveSeries(this, unit, context), crossing, first, second, false)
        .tell(context);
    return crossing;
  }

  /** Finds the points between which {@code first} comes to take longer. Assert the result. */
  public Crossing crossingByTime(String first, String second) {
    return chartedByTime(first, second, Crossings::byTime);
  }

  /** Puts a crossing by time in the report, claiming nothing, and so sampling only briefly. */
  public Crossing reportCrossingByTime(String first, String second) {
    return chartedByTime(first, second, Crossings::byTimeUnclaimed);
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
        String scan = db.explain(at(from).statement(variant)).mainNode().type();
        String fact = Fact.name(variant, "switches to " + scan);
        CurrentTest.listener().onFact(Fact.reported(fact, String.valueOf(from), parameter, ""));
      }
      from = to;
    }
    return switches;
  }

  /** Reports at each point a variant's time over the fastest other's: above 1, it loses. */
  public void reportLoss(String variant) {
    TestContext context = CurrentTest.context();
    points.forEach(value -> reportLoss(variant, value, context));
  }

  /** The variant that is fastest at a point, apart from this one. */
  String bestBeside(String variant, long value, TestContext context) {
    return at(value).variants().stream()
        .filter(other -> !other.equals(variant))
        .min(Comparator.comparing(timing(context).at(value)::median))
        .orElseThrow(() -> new SetupException("A loss needs a second variant in the sweep."));
  }

  void reportLoss(String variant, long value, TestContext context) {
    Timing timing = timing(context).at(value);
    String best = bestBeside(variant, value, context);
    Ratio loss = timing.compare(best, variant);
    String fact = Fact.name(at(value).statement(variant).name(), "time over the best other");
    context
        .listener()
        .onFact(Fact.reported(fact, Text.plain(loss.estimate()), "x", best + ": " + loss));
  }

  SweepTiming timing(TestContext context) {
    Timing.requireTimings(context.configuration());
    if (timing == null) {
      Map<Long, SweepPoint> byValue = new LinkedHashMap<>();
      points.forEach(value -> byValue.put(value, at(value)));
      timing =
          Progress.during(
              "Timing the sweep over " + parameter, () -> SweepTiming.take(byValue, context));
    }
    return timing;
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
    return db.session().explain(at(value).statement(variant), EvidenceListener.NONE).shape();
  }

  private Crossing chartedByTime(
      String first, String second, Function<Crossings, Crossing> search) {
    TestContext context = CurrentTest.context();
    Crossing crossing =
        search.apply(new Crossings(new LiveSeries(this, unit, context), first, second, context));
    new SweepExhibit(new LiveSeries(this, unit, context), crossing, first, second, true)
        .tell(context);
    return crossing;
  }
}
