package io.github.planfacts.audit.judging;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodeTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          select 'from x', "from y" from only a, s."B" join c on true => a B c
          select extract(year from x), f(y) into z; truncate table a => table a
          """)
  void itReadsWhatStandsForATable(String source, String tables) {
    assertThat(Code.ofServer(source).reads())
        .extracting(name -> name.name())
        .containsExactly(tables.split(" "));
  }

  @Test
  void aCallIsNeverInAStringOrAQuotedName() {
    assertThat(Code.of("select 'a()', \"b()\", s.\"C\"\"\"(1) /* d() */").calls())
        .containsExactly("C\"");
  }

  @Test
  void anInsertListsOnlyTheColumnsAfterItsTable() {
    assertThat(Code.ofServer("insert into t (id) values (1)").inserts("id")).isTrue();
    assertThat(Code.ofServer("insert into t values (id)").inserts("id")).isFalse();
  }
}
