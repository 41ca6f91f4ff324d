package io.github.planfacts.plan.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionParserTest {
  private static List<Clause> clauses(String condition) {
    return ExpressionParser.clauses(condition, Optional.of("o"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          (o.k = 5)                                         | =           | k             | k     | false
          ((o.name)::text ~>=~ 'o.a) AND (b'::text)         | ~>=~        | (name)::text  | name  | false
          (o."Odd ""k" = ANY ('{1,2}'::integer[]))          | = ANY       | "Odd ""k"     | Odd "k | false
          (o.k = c.id)                                      | =           | k             | k     | true
          (o.k = (InitPlan 1).col1)                         | =           | k             | k     | true
          (o.at > '2020-01-01'::timestamp(3) with time zone) | >          | at            | at    | false
          (o.at > CURRENT_DATE)                             | >           | at            | at    | false
          (o.lower(o.name) OPERATOR(ext.=) $1)              | =           | o.lower(name) | name  | true
          (o.tags[1] IS NOT NULL)                           | IS NOT NULL | tags[1]       | tags  | false
          """)
  void readsAClause(
      String condition, String operator, String left, String column, boolean unknown) {
    Clause clause = clauses(condition).get(0);

    assertThat(clauses(condition)).hasSize(1);
    assertThat(clause.operator()).isEqualTo(operator);
    assertThat(clause.leftSql()).isEqualTo(left);
    assertThat(clause.tree().columns()).containsExactly(column);
    assertThat(clause.tree().hasUnknownValue()).isEqualTo(unknown);
  }

  @Test
  void splitsAtEachOuterAnd() {
    assertThat(
            clauses(
                "((o.a = 1) AND ((o.b = 2) OR ((o.c = 3) AND o.d)) AND (NOT (hashed SubPlan 2)))"))
        .extracting(Clause::sql)
        .containsExactly("a = 1", "(b = 2) OR ((c = 3) AND d)", "NOT (hashed SubPlan 2)");
  }

  @Test
  void aKeyEqualsItsPrintedFormWhateverTheLayout() {
    assertThat(
            clauses("(CASE WHEN (o.a > 1) THEN lower(o.b) ELSE NULL::text END = 'x'::text)")
                .get(0)
                .left())
        .isEqualTo(
            ExpressionParser.parse(
                "(\nCASE\n    WHEN (a > 1) THEN lower(b)\n    ELSE NULL::text\nEND)"));
  }

  @Test
  void readsAnIndexsKeysAndPredicate() {
    assertThat(
            IndexDefinition.parse(
                "CREATE UNIQUE INDEX \"USING\" ON s.t USING btree (a DESC, lower(b) COLLATE \"C\" text_pattern_ops, ((c + 1)), COALESCE(d, 0)) INCLUDE (e) WITH (fillfactor='90') WHERE (f IS NULL)"))
        .isEqualTo(
            new IndexDefinition(
                true,
                List.of("a", "lower(b)", "((c + 1))", "COALESCE(d, 0)"),
                List.of(
                    "a DESC",
                    "lower(b) COLLATE \"C\" text_pattern_ops",
                    "((c + 1))",
                    "COALESCE(d, 0)"),
                true,
                "(f IS NULL)"));
  }

  @Test
  void noTextIsTooDeepOrTooOdd() {
    List<String> pieces =
        List.of(
            "(",
            ")",
            "[",
            "]",
            "o",
            ".",
            "::",
            "'",
            "\"",
            " ",
            "AND",
            "CASE",
            "END",
            "SubPlan",
            "COLLATE",
            "OPERATOR",
            "NULL",
            "$1",
            "=",
            ",",
            "7");
    Random random = new Random(13);
    for (int run = 0; run < 20_000; run++) {
      String text =
          random
              .ints(random.nextInt(12), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining(random.nextBoolean() ? "" : " "));

      assertThat(catchThrowable(() -> clauses(text).forEach(clause -> clause.left().uncast())))
          .as(text)
          .isNull();
    }
    assertThat(
            clauses("(".repeat(5_000) + "o.k" + " + 1)".repeat(5_000))
                .get(0)
                .tree()
                .hasUnknownValue())
        .isTrue();
  }
}
