package io.github.planfacts.report.timing;

/**
 * Two variants' times beside their ratio. Each time is the geometric mean of the rounds that the
 * ratio rests on, so the first divided by the second is the ratio's estimate. That is not so for
 * two medians.
 */
public record Pairing(double first, double second, Ratio ratio) {
  /** The same for the rates that these times give, such as transactions a second. */
  public Pairing asRates(double millisPerUnit) {
    return new Pairing(millisPerUnit / first, millisPerUnit / second, ratio.inverse());
  }
}
