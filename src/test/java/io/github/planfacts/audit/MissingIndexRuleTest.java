package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingIndexRuleTest extends RuleContract {
  MissingIndexRuleTest() {
    super(
        new Example(
            "missing-index",
            "",
            "SELECT * FROM $t WHERE k = 5",
            "SELECT o.email FROM $t i JOIN owners o ON o.id = i.owner_id WHERE k = 5",
            "SELECT * FROM $t WHERE grp < 8",
            "CREATE INDEX ON public.items (k);",
            "no index of items starts with a column that the filter compares: k = 5"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          | UPDATE $t SET grp = 0 WHERE k BETWEEN 9000 AND 9010
          | SELECT i.* FROM owners o JOIN $t i ON i.owner_id = o.id WHERE o.email = 'owner7'
          | SELECT * FROM $t WHERE owner_id IN (SELECT id FROM owners WHERE email = 'owner7')
          | SELECT * FROM $t WHERE k = 5 AND name LIKE '%a%' AND at < clock_timestamp() AND lower(state) = 'done'
          | SELECT max(at) FROM $t
          | SELECT * FROM $t WHERE k = 5 OR k IS NULL
          | SELECT * FROM $t WHERE flagged
          | SELECT * FROM $t WHERE state <> 'done'
          | SELECT * FROM $t WHERE k < grp
          | SELECT * FROM $t WHERE tags @> ARRAY[7]
          ALTER TABLE $t ALTER name TYPE varchar(40) COLLATE "C"; ANALYZE $t | SELECT * FROM $t WHERE name LIKE 'Name1234%'
          CREATE FUNCTION find(wanted int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT id FROM $t WHERE k = wanted); END' | SELECT find(7)
          """)
  void otherForms(String setUp, String statement) {
    execute(Objects.toString(setUp, ""));

    assertFinds("missing-index", statement);
  }

  @Test
  void theFixHasNoMoreKeysThanItNeeds() {
    assertThat(
            assertFinds(
                    "missing-index", "SELECT * FROM $t WHERE grp = 5 AND k = 5 AND state = 'done'")
                .fix())
        .contains("CREATE INDEX ON public.items (k);");
  }

  @Test
  void twoIndexesThatHelpOnlyTogetherAreOfferedTogether() {
    List<Finding> findings =
        findings("SELECT * FROM items i JOIN parts p ON p.k = i.k + 1 WHERE i.name = 'Name7'");

    assertThat(findings)
        .extracting(Finding::table)
        .containsExactlyInAnyOrder("public.items", "public.parts");
    assertThat(findings.get(0).fix().orElseThrow())
        .contains("public.items (name)", "public.parts (k)");
  }
}
