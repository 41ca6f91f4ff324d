package io.github.planfacts.measure.builds;

import io.github.planfacts.base.machine.SideBySide;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
    PerServer<AtomicReference<@Nullable R>> results = map(value -> new AtomicReference<>());
    SideBySide.forEach(
        this.<AtomicReference<@Nullable R>, Runnable>zip(
                results, (value, result) -> () -> result.set(each.apply(value)))
            .all(),
        Runnable::run);
    return results.map(result -> Objects.requireNonNull(result.get()));
  }

  /** Whether the baseline's two servers agree, so that a difference is the candidate's doing. */
  public boolean isRepeatable() {
    return baseline.equals(twin);
  }
}
