package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Assertions about a named number. Numbers are compared by value, whatever their types. */
public final class FigureAssert extends ClaimAssert<FigureAssert, Number> {
  private final String name;
  private final String unit;

  FigureAssert(String name, Number actual, String unit) {
    super(actual, FigureAssert.class);
    this.name = name;
    this.unit = unit;
  }

  /**
   * Passes if the figure is exactly this.
   *
   * <pre>{@code
   * assertThatFigure("heap", 41_667, "pages").isEqualTo(41_667); // passes
   * assertThatFigure("heap", 41_728, "pages").isEqualTo(41_667); // fails
   * }</pre>
   */
  public FigureAssert isEqualTo(Number expected) {
    return check(compareTo(expected) == 0, shown(expected));
  }

  /** Passes if the figure is from {@code least} to {@code most}, both included. */
  public FigureAssert isBetween(Number least, Number most) {
    if (exact(least).compareTo(exact(most)) > 0) {
      throw new SetupException(
          "Nothing is between " + least + " and " + most + ". Give the lower bound first.");
    }
    return check(
        compareTo(least) >= 0 && compareTo(most) <= 0, shown(least) + " to " + shown(most));
  }

  /** Passes if the figure is this or more. */
  public FigureAssert isAtLeast(Number least) {
    return check(compareTo(least) >= 0, "at least " + shown(least));
  }

  /** Passes if the figure is this or less. */
  public FigureAssert isAtMost(Number most) {
    return check(compareTo(most) <= 0, "at most " + shown(most));
  }

  private FigureAssert check(boolean holds, String expected) {
    return conclude(
        new Judgement(
            Judgement.Subject.FIGURE,
            Fact.of(
                name,
                shown(actual).replace(",", ""),
                unit,
                Fact.verdictOf(holds),
                "expected " + expected),
            () ->
                "[%s] Expected %s, but measured %s."
                    .formatted(
                        name,
                        Text.withUnit(expected, unit),
                        exact(actual).scale() > 6
                            ? exact(actual).stripTrailingZeros().toPlainString()
                            : shown(actual))));
  }

  private int compareTo(Number other) {
    return exact(actual).compareTo(exact(other));
  }

  private String shown(Number number) {
    BigDecimal value = exact(number).stripTrailingZeros();
    BigDecimal rounded =
        value.abs().compareTo(BigDecimal.ONE) < 0
            ? value.round(new MathContext(6))
            : value.setScale(Math.min(Math.max(value.scale(), 0), 6), RoundingMode.HALF_EVEN);
    return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
  }

  private BigDecimal exact(Number number) {
    if (!Double.isFinite(number.doubleValue())) {
      throw new SetupException(
          "The figure '" + name + "' cannot be judged against or as " + number + ".");
    }
    return new BigDecimal(number.toString());
  }
}
