package io.github.planfacts.assertions;

import static io.github.planfacts.internal.Text.grouped;

/** Assertions about a named number. */
public final class FigureAssert extends ClaimAssert<FigureAssert, Long> {
  private final String name;
  private final String unit;

  FigureAssert(String name, long actual, String unit) {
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
  public FigureAssert isEqualTo(long expected) {
    return check(actual == expected, grouped(expected));
  }

  /** Passes if the figure is from {@code least} to {@code most}, both included. */
  public FigureAssert isBetween(long least, long most) {
    return check(actual >= least && actual <= most, grouped(least) + " to " + grouped(most));
  }

  /** Passes if the figure is this or more. */
  public FigureAssert isAtLeast(long least) {
    return check(actual >= least, "at least " + grouped(least));
  }

  /** Passes if the figure is this or less. */
  public FigureAssert isAtMost(long most) {
    return check(actual <= most, "at most " + grouped(most));
  }

  private FigureAssert check(boolean holds, String expected) {
    return conclude(
        new Finding(name, actual.toString(), unit, "expected " + expected),
        holds,
        () ->
            "[%s] Expected %s, but measured %s."
                .formatted(name, (expected + " " + unit).strip(), grouped(actual)));
  }
}
