package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.Drawn;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoryDrawingsTest extends OnStories {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      shows Index Cond: (id = 42) | [claim] Index Scan using t_pkey on t
      lacks Seq Scan              | [broken] Seq Scan on t
      shows Filter: (b = 7)       | [claim] Seq Scan on t
      shows Aggregate             | [claim] InitPlan: Aggregate
      shows Execution Time        | [claim] m
      shows Hash Join             | [broken] m
      expect m.buffers < 5        | [broken] m
      """)
  void theNodeThatAClaimMatchedIsMarked(String claim, String marked) {
    StoryResult result =
        run(
            TABLE
                + "--@ measure m~--@ "
                + claim
                + "~SELECT a, (SELECT sum(a) FROM t WHERE b = 7) FROM t WHERE id = 42;");
    List<String> boxes = Drawn.boxes(result.evidence().folder().orElseThrow().resolve("01_m.svg"));

    assertThat(boxes)
        .filteredOn(box -> box.startsWith("["))
        .singleElement()
        .asString()
        .startsWith(marked + " | ");
  }
}
