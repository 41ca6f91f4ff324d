package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A claim that must be false, not merely untestable. */
public final class Fails {
  private Fails() {}

  public static void saying(ThrowingCallable claim, String... parts) {
    assertThatThrownBy(claim).isInstanceOf(AssertionError.class).hasMessageContainingAll(parts);
  }
}
