package io.github.planfacts.measure.pgbench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PgbenchRunTest {
  @Test
  void theMedianAndThe99thPercentileAreThoseOfTheLog() {
    PgbenchRun run =
        PgbenchRun.of(1, LongStream.rangeClosed(1, 1_000).map(n -> 1_000 * (1_001 - n)).toArray());

    assertThat(run.median()).isBetween(500.0, 501.0);
    assertThat(run.p99()).isBetween(990.0, 991.0);
  }

  @Test
  void aMedianBetweenTwoMicrosecondsDoesNotJumpFromOneToTheOther() {
    LongFunction<Double> median =
        quick ->
            PgbenchRun.of(1, LongStream.range(0, 100).map(n -> n < quick ? 20 : 21).toArray())
                .median();

    assertThat(median.apply(49) / median.apply(51)).isBetween(1.0, 1.005);
  }
}
