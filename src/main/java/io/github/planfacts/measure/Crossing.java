package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.run.CurrentTest;
import java.util.OptionalLong;

/** Where along a {@link Sweep} one variant stops beating another. */
public final class Crossing {
  private final String name;
  private final OptionalLong lastWin;
  private final OptionalLong firstLoss;
  private final Verdict verdict;
  private final String ends;

  Crossing(
      String name, OptionalLong lastWin, OptionalLong firstLoss, Verdict verdict, String ends) {
    this.name = name;
    this.lastWin = lastWin;
    this.firstLoss = firstLoss;
    this.verdict = verdict;
    this.ends = ends;
  }

  /** The two variants and the measure: {@code index against seq, by time}. */
  @Internal
  public String name() {
    return name;
  }

  /** The last point, before {@link #firstLoss()}, at which the first variant clearly wins. */
  public OptionalLong lastWin() {
    return lastWin;
  }

  /** The first point at which the first variant clearly loses. */
  public OptionalLong firstLoss() {
    return firstLoss;
  }

  /** Holds if the first variant wins at the sweep's first point and loses at its last. */
  public Verdict verdict() {
    CurrentTest.listener().onVerdictRead(this);
    return verdict;
  }

  /** What was measured at the two ends of the sweep. */
  @Override
  public String toString() {
    return ends;
  }
}
