package io.github.planfacts.story.bisect;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DifferenceTest {
  private static Reading reading(String type, String filter, long buffers) {
    return Reading.of(
        Plan.fromJson(
            "{\"Plan\": {\"Node Type\": \"%s\", \"Filter\": \"%s\", \"Shared Hit Blocks\": %s}}"
                .formatted(type, filter, buffers)));
  }

  private static List<Reading> nodes(String types) {
    return Stream.of(types.split(" ")).map(type -> reading(type, "a", 1)).toList();
  }

  private static List<Reading> buffers(String counts) {
    return Stream.of(counts.split(" "))
        .map(count -> reading("Result", "a", Long.parseLong(count)))
        .toList();
  }

  private static String what(List<Reading> before, List<Reading> after) {
    return Difference.between(before, after).map(Difference::what).orElse("same");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      (NOT (hashed SubPlan 1))          | (NOT (ANY (id = (hashed SubPlan any_1).col1))) | same
      XMLSERIALIZE(CONTENT x AS text)   | XMLSERIALIZE(CONTENT x AS text NO INDENT)      | same
      (id = $0)                         | (id = (InitPlan 1).col1)                       | same
      (row_number() OVER (?) <= 10)     | (row_number() OVER w1 <= 10)                   | same
      ((t.a = 1) AND (b < t_1.c))       | ((t.c > b) AND (a = 2))                        | same
      (NOT (hashed SubPlan 1))          | (NOT (SubPlan 1))                              | conditions
      ((a = 1) OR (a = 2))              | (a = ANY ('{1,2}'::integer[]))                 | conditions
      ((a IS NOT NULL) AND (SubPlan 1)) | EXISTS(SubPlan 1)                              | conditions
      """)
  void wordingIsNoChange(String before, String after, String what) {
    assertThat(what(List.of(reading("Result", before, 1)), List.of(reading("Result", after, 1))))
        .isEqualTo(what);
  }

  @ParameterizedTest
  @CsvSource({"A A, B B, nodes", "A A, B C, nodes", "A A, B A, same", "A B, C D, same"})
  void plansDifferOnlyIfOneSideIsSteadyAndTheOtherNeverLikeIt(
      String before, String after, String what) {
    assertThat(what(nodes(before), nodes(after))).isEqualTo(what);
  }

  @ParameterizedTest
  @CsvSource({
    "550, 37, buffers",
    "7 7, 168 170, buffers",
    "3, 9, same",
    "1000, 1100, same",
    "10 500, 400 900, same"
  })
  void buffersDifferOnlyByAClearGap(String before, String after, String what) {
    assertThat(what(buffers(before), buffers(after))).isEqualTo(what);
  }
}
