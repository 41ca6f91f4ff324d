package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The parts of a comparison of builds that need no server. */
class BuildDetailsTest {
  @Test
  void flagsThatChangeTheCodeAreToldFromThoseThatDoNot() {
    Map<String, String> plain =
        Map.of("CFLAGS", "-Wall -O2 -fdebug-prefix-map=/a=/b", "CONFIGURE", " '--prefix=/opt/a'");

    assertThat(
            new BuildFlags(plain, Map.of("CFLAGS", "-O2 -Wextra", "CONFIGURE", "'--prefix=/opt/b'"))
                .differences())
        .isEmpty();
    assertThat(
            new BuildFlags(
                    plain,
                    Map.of("CFLAGS", "-Os -fprofile-use=/p", "CONFIGURE", "'--enable-cassert'"))
                .differences())
        .contains(
            "CFLAGS of the baseline only: -O2",
            "CFLAGS of the candidate only: -Os -fprofile-use=/p",
            "CONFIGURE of the candidate only: --enable-cassert");
    assertThat(
            new BuildFlags(Map.of("CFLAGS", "-O0 -O2"), Map.of("CFLAGS", "-O2 -O0")).differences())
        .isNotEmpty();
  }

  @Test
  void theScansFunctionsAreSummedWithTheirPieces() {
    String symbols =
        """
        0a 10 t IndexOnlyNext
        1a 02 t IndexOnlyNext.cold
        2a 20 T ExecIndexOnlyScanWithQual
        2a 20 T ExecIndexOnlyScanWithQual
        3a 30 T ExecIndexOnlyScanEstimate
        4a 40 t SeqNext
        """;
    Plan plan = Plan.fromJson("[{\"Plan\": {\"Node Type\": \"Index Only Scan\"}}]");

    assertThat(ScanFunctions.sizes(symbols, List.of(plan)))
        .isEqualTo(Map.of("IndexOnlyNext", 18L, "ExecIndexOnlyScanWithQual", 32L));
  }
}
