package io.github.planfacts.suite.recording;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueChoicesTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          select a as b from t where ? > 0 or a = ? => true
          select a from t where 1 = 1 and a = ? => false
          select a from t where "or" = ? and b = ' or 1 > 2' => false
          """)
  void aConditionWithoutAColumnChoosesThePlan(String sql, boolean chooses) {
    assertThat(ValueChoices.areIn(sql)).isEqualTo(chooses);
  }
}
