package io.github.planfacts.assertions.checks;

import io.github.planfacts.base.text.Text;
import java.util.function.DoublePredicate;

/** What a counter is expected to be, in words and as a test. */
public record Bound(String words, DoublePredicate test) {
  public static Bound exactly(long expected) {
    return new Bound(expected == 0 ? "no" : Text.grouped(expected), value -> value == expected);
  }

  public static Bound atMost(long most) {
    return new Bound("at most " + Text.grouped(most), value -> value <= most);
  }

  public static Bound atLeast(long least) {
    return new Bound("at least " + Text.grouped(least), value -> value >= least);
  }
}
