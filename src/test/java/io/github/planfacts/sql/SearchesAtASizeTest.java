package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.support.Searches;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches that take another index than a B-tree, and other statistics than a histogram. */
class SearchesAtASizeTest extends OnSmallShop {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          int4range      ; v @> 5                                   ;
          tstzrange      ; v && tstzrange(now(), now() + '1 hour')  ;
          int4multirange ; v && '[1,5)'::int4range                  ;
          box            ; v && '(0,0),(1,1)'                       ;
          point          ; v <@ box '(0,0),(1,1)'                   ;
          polygon        ; v @> polygon '(0,0),(1,1),(0,1)'         ;
          cidr           ; v >>= '10.0.0.1'                         ;
          inet           ; v << '10.0.0.0/24'                       ;
          numeric[]      ; v && '{1.5}'                             ;
          hstore         ; v @> 'a=>b'                              ; hstore
          ltree          ; v <@ 'a.b'                               ; ltree
          cube           ; v && '(0,0),(1,1)'                       ; cube
          """)
  void aSearchNeedsItsIndex(String type, String condition, String extension) {
    if (extension != null) {
      db.execute("CREATE EXTENSION " + extension);
    }
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v %s NOT NULL)".formatted(type));

    Searches.needsItsIndex(db, "SELECT * FROM t WHERE " + condition);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NOT v && '[2024-01-01,2024-01-05)'", "v << '[2024-01-01,2024-01-05)'"})
  void oneThatMostRowsMayPassNeedsNone(String condition) {
    db.execute("CREATE TABLE t (v daterange NOT NULL)");

    assertThat(
            Audit.of(db).findings(Sql.of("SELECT * FROM t WHERE " + condition).at(Sizes.assumed())))
        .isEmpty();
  }

  @Test
  void anIndexOfAnUnknownMethodIsAnErrorWhereItMayMatter() {
    db.execute(
        """
        CREATE ACCESS METHOD other TYPE INDEX HANDLER hashhandler;
        CREATE OPERATOR CLASS texts DEFAULT FOR TYPE text USING other AS OPERATOR 1 =, FUNCTION 1 hashtext(text);
        CREATE INDEX by_note ON orders USING other (note)
        """);

    assertThat(Audit.of(db).findings(LOOKUP.at(Sizes.assumed()))).isEmpty();
    assertThatThrownBy(
            () -> db.explain(Sql.of("SELECT FROM orders WHERE note = 'x'").at(Sizes.assumed())))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("by_note", "the method other");
  }
}
