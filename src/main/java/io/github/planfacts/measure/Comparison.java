package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.timing.Ratio;

/** How many times as fast one variant ran as another, with an interval and a verdict. */
public final class Comparison {
  private final String name;
  private final Ratio ratio;
  private final double claimed;
  private final Verdict verdict;
  private final String doubt;

  Comparison(String name, Ratio ratio, double claimed, Verdict verdict) {
    this(name, ratio, claimed, verdict, "");
  }

  private Comparison(String name, Ratio ratio, double claimed, Verdict verdict, String doubt) {
    this.doubt = doubt;
    this.name = name;
    this.ratio = ratio;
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

  /** How many rounds it took. */
  @Internal
  public int rounds() {
    return ratio.rounds();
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

  Ratio ratio() {
    return ratio;
  }

  /** Inconclusive whatever its interval says. */
  Comparison doubted(String why) {
    return new Comparison(name, ratio, claimed, Verdict.INCONCLUSIVE, "; " + why);
  }

  Fact asFact(String fact) {
    return Fact.of(fact, Text.plain(speedUp()), "x", verdict, toString());
  }

  /** Such as {@code 5.9x (4.1 to 8.5 at 99.9%, 4 rounds)}. */
  @Override
  public String toString() {
    return "%s (%s to %s at %s%%, %s rounds)%s"
        .formatted(
            Text.times(speedUp()),
            Text.regrouped(Text.significant(lower(), 3)),
            Text.regrouped(Text.significant(upper(), 3)),
            Text.significant(100 * (1 - ratio.errorRate()), 3),
            rounds(),
            doubt);
  }
}
