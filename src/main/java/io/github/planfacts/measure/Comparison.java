package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import java.util.Optional;

/** How many times as fast one variant ran as another, with an interval and a verdict. */
public final class Comparison {
  private final String name;
  private final Ratio ratio;
  private final Pairing times;
  private final double claimed;
  private final Verdict verdict;
  private final Optional<String> doubt;

  /** A doubt says why the verdict is inconclusive whatever the interval says. */
  Comparison(
      String name,
      Ratio ratio,
      Pairing times,
      double claimed,
      Verdict verdict,
      Optional<String> doubt) {
    this.doubt = doubt;
    this.name = name;
    this.ratio = ratio;
    this.times = times;
    this.claimed = claimed;
    this.verdict = verdict;
  }

  /** The two variants: {@code b-tree against no index}. */
  @Internal
  public String name() {
    return name;
  }

  /** The second variant's time over the first's: above 1, the first is faster. */
  public double speedUp() {
    return ratio.estimate();
  }

  /** The lower end of the speed-up's interval. */
  public double lower() {
    return ratio.lower();
  }

  /** The upper end of the speed-up's interval. */
  public double upper() {
    return ratio.upper();
  }

  /** The speed-up that the whole interval has to reach for the claim to hold. */
  @Internal
  public double claimed() {
    return claimed;
  }

  /** Holds, broken or inconclusive; or reported, where nothing was claimed. */
  public Verdict verdict() {
    CurrentTest.listener().onVerdictRead(this);
    return verdict;
  }

  /** The speed-up with its interval, and the two times that it follows from. */
  @Internal
  public String detail() {
    return "%s%s; from %s ms against %s ms"
        .formatted(this, ratio.asLoss(), Text.grouped(times.first()), Text.grouped(times.second()));
  }

  /** Such as {@code 5.9x (4.1 to 8.5 at 99.9%, 4 rounds)}. */
  @Override
  public String toString() {
    return ratio + doubt.map(why -> "; " + why).orElse("");
  }
}
