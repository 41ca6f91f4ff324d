package io.github.planfacts.measure.builds;

import io.github.planfacts.base.machine.SideBySide;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A value for each server of a comparison.
 *
 * @param twin that of the baseline's second server, which is the control
 */
public record PerServer<T>(T baseline, T candidate, T twin) {
  public static final PerServer<String> ROLES =
      new PerServer<>("baseline", "candidate", "baseline's twin");

  public List<T> all() {
    return List.of(baseline, candidate, twin);
  }

  public <R> PerServer<R> map(Function<T, R> each) {
    return new PerServer<>(each.apply(baseline), each.apply(candidate), each.apply(twin));
  }

  public <U, R> PerServer<R> zip(PerServer<U> other, BiFunction<T, U, R> each) {
    return new PerServer<>(
        each.apply(baseline, other.baseline),
        each.apply(candidate, other.candidate),
        each.apply(twin, other.twin));
  }

  /** For work that takes no times, and tells no test of anything. */
  <R> PerServer<R> mapSideBySide(Function<T, R> each) {
    List<R> results = SideBySide.map(all(), each);
    return new PerServer<>(results.get(0), results.get(1), results.get(2));
  }

  /** Whether the baseline's two servers agree, so that a difference is the candidate's doing. */
  public boolean isRepeatable() {
    return baseline.equals(twin);
  }
}
