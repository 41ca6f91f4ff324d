package io.github.planfacts.suite.recording;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlInCodeTest {
  /** Its methods choose SQL in each way that an application does. */
  static final class Jobs {
    private final String claim = String.join("", "UPDATE jobs SET owner = ? ", "WHERE id = ?");

    String concatenated(String table) {
      return "SELECT * FROM " + table + " WHERE picked AND due < ?";
    }

    String named() {
      return "select *\n  from jobs where state = :state order by due";
    }

    String ofAField() {
      return claim;
    }

    String helper(String sql) {
      return "SELECT * FROM " + sql + " WHERE ";
    }

    String byTable() {
      return helper("jobs");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      concatenated | SELECT * FROM jobs WHERE picked AND due < ?
      named        | SELECT * FROM jobs WHERE state = ? ORDER BY due
      ofAField     | UPDATE jobs SET owner = ? WHERE id = ?
          byTable      | SELECT * FROM jobs WHERE id > ?
      """)
  void theMethodThatSpellsOutMostOfAStatementChoseIt(String chooser, String statement) {
    SqlInCode code = ClassFile.read(Jobs.class, SqlInCode::read).orElseThrow();

    assertThat(
            Stream.of("helper", "byTable", "ofAField", "named", "concatenated")
                .max(Comparator.comparingInt(method -> code.longestPiece(method, statement))))
        .contains(chooser);
  }
}
