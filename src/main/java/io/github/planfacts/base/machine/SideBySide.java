package io.github.planfacts.base.machine;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Does independent work on all the machine's cores. */
public final class SideBySide {
  private SideBySide() {}

  /** As {@link #forEach}, and gives the results in the order of the items. */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    Map<Integer, R> results = new ConcurrentSkipListMap<>();
    forEach(
        IntStream.range(0, items.size()).boxed().toList(),
        at -> results.put(at, work.apply(items.get(at))));
    return List.copyOf(results.values());
  }

  /** Returns when all is done, and then throws the first error, if there was one. */
  public static <T> void forEach(Collection<T> items, Consumer<T> work) {
    ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    try {
      CompletableFuture.allOf(
              items.stream()
                  .map(item -> CompletableFuture.runAsync(() -> work.accept(item), pool))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (CompletionException e) {
      ExceptionUtils.rethrow(Objects.requireNonNullElse(e.getCause(), e));
    } finally {
      pool.shutdown();
    }
  }
}
