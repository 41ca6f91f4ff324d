package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.rules.Cause;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The search for waste and the rules, on saved plans. {@link RulesCheck} tries their fixes. */
class RulesTest {
  private static Map<String, SavedPlans> saved;

  @BeforeAll
  static void read() throws IOException {
    saved = SavedPlans.read();
  }

  @ParameterizedTest
  @MethodSource("io.github.planfacts.audit.RuleExample#all")
  void theLikeliestCauseIsTheRightOne(RuleExample example) throws SQLException {
    example.assertFits(SavedPlans.saved(saved, example.key()).diagnoses(example.statement()));
  }

  @Test
  void everyCauseHasExamples() throws IOException {
    assertThat(RuleExample.all().stream().map(RuleExample::cause))
        .as("No plan shows an update that changes nothing, so NoOpUpdatesTest has those")
        .containsAll(
            Stream.of(Cause.values())
                .filter(cause -> cause != Cause.NO_OP_UPDATE)
                .map(Cause::label)
                .toList());
  }
}
