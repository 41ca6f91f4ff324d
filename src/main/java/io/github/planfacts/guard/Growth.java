package io.github.planfacts.guard;

import java.util.OptionalDouble;

/**
 * An estimate of what becomes of a guarded plan as its tables grow. Sizes are multiples of today's,
 * found to within 2%. {@link #toString} tells it all.
 */
public final class Growth {
  private final OptionalDouble planChangesAt;
  private final OptionalDouble claimFailsAt;
  private final String text;

  Growth(OptionalDouble planChangesAt, OptionalDouble claimFailsAt, String text) {
    this.planChangesAt = planChangesAt;
    this.claimFailsAt = claimFailsAt;
    this.text = text;
  }

  /** The first size at which the plan has another shape; empty if none that was tried. */
  public OptionalDouble planChangesAt() {
    return planChangesAt;
  }

  /** The first size at which the claim is false, which is 1 if it already is; empty if none. */
  public OptionalDouble claimFailsAt() {
    return claimFailsAt;
  }

  @Override
  public String toString() {
    return text;
  }
}
