package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the statements in {@code shop.statements}. Each may have one bind after a tab. */
class GivenStatements extends OnShopUrl {
  @Test
  void run() {
    for (String line : System.getProperty("shop.statements").split("\n", -1)) {
      String[] parts = line.split("\t", -1);
      assertThat(shop.rows(parts[0], Stream.of(parts).skip(1).toArray())).isLessThan(11);
    }
  }
}
