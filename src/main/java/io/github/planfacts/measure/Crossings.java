package io.github.planfacts.measure;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Ratio;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;

/** Finds the parameter value at which one variant of a sweep overtakes another. */
record Crossings(Series sweep, String first, String second, TestContext context) {
  Crossing byBuffers() {
    // Plans' files are numbered as they are measured.
    points().forEach(value -> sweep.variants().forEach(variant -> buffers(variant, value)));
    long start = points().min().orElseThrow();
    long end = points().max().orElseThrow();
    LongPredicate wins = value -> buffers(first, value) < buffers(second, value);
    LongPredicate loses = value -> buffers(first, value) > buffers(second, value);
    OptionalLong firstLoss = points().filter(loses).findFirst();
    OptionalLong lastWin = lastBefore(firstLoss, wins);
    if (sweep.hasValuesBetween() && lastWin.isPresent() && firstLoss.isPresent()) {
      long from = lastWin.getAsLong();
      long to = firstChange(from, firstLoss.getAsLong(), loses);
      firstLoss = OptionalLong.of(to);
      lastWin = OptionalLong.of(firstChange(from, to, wins.negate()) - 1);
    }
    Verdict verdict = wins.test(start) && loses.test(end) ? Verdict.HOLDS : Verdict.BROKEN;
    return reported(
        "buffers", lastWin, firstLoss, verdict, buffersAt(start) + "; " + buffersAt(end));
  }

  /**
   * Finds the crossing by time. Only the two ends of the sweep are claimed, because noise can swap
   * the winner anywhere near the crossing.
   */
  Crossing byTime() {
    Comparison atStart = sweep.faster(first, second, points().min().orElseThrow());
    Comparison atEnd = sweep.faster(second, first, points().max().orElseThrow());
    return timed(
        Judgement.worse(atStart.verdict(), atEnd.verdict()),
        atStart.name() + ": " + atStart + "; " + atEnd.name() + ": " + atEnd);
  }

  Crossing byTimeUnclaimed() {
    return timed(Verdict.REPORTED, "nothing was claimed");
  }

  private Crossing timed(Verdict verdict, String ends) {
    points().forEach(value -> sweep.report(first, second, value));
    OptionalLong firstLoss =
        points().filter(value -> speedUp(value).isClearlyBelowOne()).findFirst();
    OptionalLong lastWin = lastBefore(firstLoss, value -> speedUp(value).isClearlyAboveOne());
    Crossing crossing = reported("time", lastWin, firstLoss, verdict, ends);
    if (lastWin.isPresent() && firstLoss.isPresent()) {
      long even =
          evenPoint(sweep.points(), lastWin.getAsLong(), value -> 1 / speedUp(value).estimate());
      report(Fact.name(crossing.name(), "estimate"), OptionalLong.of(even));
    }
    return crossing;
  }

  /**
   * Estimates where the two times are equal, by linear interpolation between the points on either
   * side.
   *
   * @param share the first variant's time over the second's
   */
  static long evenPoint(List<Long> points, long lastWin, LongToDoubleFunction share) {
    long after =
        points.stream()
            .filter(value -> value > lastWin && share.applyAsDouble(value) >= 1)
            .findFirst()
            .orElseThrow();
    long before = points.get(points.indexOf(after) - 1);
    double below = share.applyAsDouble(before);
    return before
        + Math.round((after - before) * (1 - below) / (share.applyAsDouble(after) - below));
  }

  /**
   * Returns the lowest value in (from, to] that passes the test. {@code from} must fail it, and
   * {@code to} must pass it.
   */
  static long firstChange(long from, long to, LongPredicate test) {
    long fails = from;
    long passes = to;
    while (passes - fails > 1) {
      long middle = fails + (passes - fails) / 2;
      if (test.test(middle)) {
        passes = middle;
      } else {
        fails = middle;
      }
    }
    return passes;
  }

  private OptionalLong lastBefore(OptionalLong limit, LongPredicate test) {
    return points().filter(value -> value < limit.orElse(Long.MAX_VALUE)).filter(test).max();
  }

  private Crossing reported(
      String measure, OptionalLong lastWin, OptionalLong firstLoss, Verdict verdict, String ends) {
    String name = first + " against " + second + ", by " + measure;
    report(Fact.name(name, "last win"), lastWin);
    report(Fact.name(name, "first loss"), firstLoss);
    Crossing crossing = new Crossing(name, lastWin, firstLoss, verdict, ends);
    if (verdict != Verdict.REPORTED) {
      context.listener().onClaim(crossing, Fact.of(name, "", "", verdict, ends));
    }
    return crossing;
  }

  private void report(String fact, OptionalLong value) {
    String measured = value.isPresent() ? String.valueOf(value.getAsLong()) : "";
    String detail = value.isPresent() ? "" : "at no point of the sweep";
    context.listener().onFact(Fact.reported(fact, measured, sweep.parameter(), detail));
  }

  private Ratio speedUp(long value) {
    return sweep.speedUp(first, second, value);
  }

  private long buffers(String variant, long value) {
    return sweep.buffers(variant, value);
  }

  private String buffersAt(long value) {
    return "%s: %s against %s"
        .formatted(
            sweep.parameter() + "=" + value,
            Text.counted(buffers(first, value), "buffer"),
            Text.grouped(buffers(second, value)));
  }

  private LongStream points() {
    return sweep.points().stream().mapToLong(Long::longValue);
  }
}
