package io.github.planfacts.sql.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementShapeTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          select * from t => judged
          /* set */ TABLE t => judged
          select 'from t', "from", $$f()$$, E'\\'from' -- from t => left
          select pg_catalog.version(), 1 in (1, 2) => left
          select app.now() => judged
          select café() => judged
          select "f"() => judged
          explain select * from t => left
          explain (costs, analyze) select * from t => judged
          create table u as (select * from t) => judged
          create table u as select * from t with no data => left
          create table u (a text default 'as select * from t') => left
          refresh materialized view v => judged
          insert into t (a) values ('select f()') on conflict (a) do nothing => plain insert
          copy "from" (a) from stdin => plain insert
          insert into t values (app.nextval('s')) => judged
          insert into t (table u) => judged
          select ';', $$;$$ from t; -- ; => judged
          set a = 1; select 1 => several
          ; select * from t => several
          select * from t;; => judged
          create unique index on t (a) => schema
          select set_config('a.b', 'c', false) => session
          select 'set_config(' => left
          """)
  void onlyWhatHasNoPlanIsLeftUnjudged(String sql, String expected) {
    StatementShape shape = StatementShape.of(sql);

    assertThat(shape.isSeveral()).isEqualTo(expected.equals("several"));
    if (!shape.isSeveral()) {
      assertThat(shape.isJudged()).isEqualTo(expected.matches("judged|plain insert"));
      assertThat(shape.isPlainInsert()).isEqualTo(expected.equals("plain insert"));
      assertThat(shape.changesSchema()).isEqualTo(expected.equals("schema"));
      assertThat(shape.changesSession()).isEqualTo(expected.equals("session"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          /* commit */ (select 1) => QUERY
          create temp table u as select 1 => FILL
          create table u (a text default ' as select') => OTHER
          {? = call f()} => CALL
          set local transaction_read_only = on => TRANSACTION
          set a.b = 'transaction' => OTHER
          """)
  void itsKindGoesByItsCode(String sql, StatementKind kind) {
    assertThat(StatementKind.of(Sql.of(sql))).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          copy (select ')' from t) to stdout => select ')' from t
          declare "for" cursor for select 1; => select 1
          select 'into x' into temp "a b" from t => select 'into x' from t
          select 1 into temp from t => select 1 from t
          """)
  void itsQueryIsFoundInside(String sql, String query) {
    assertThat(InnerQuery.of(Tokens.of(sql)).text().strip()).isEqualTo(query);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          SELECT "A" /* 1 */ FROM t1 WHERE a=-1.5 AND b = E'\\'' => select "A" from t1 where a = ? and b = ?
          a IN (1, -2, ?::int) or (a, b) in ((1, 2), (3, 4)) => a in ( ? ) or ( a , b ) in ( ( ? , ? ) )
          values (1, f(null)), ('a', f(2)), (default, 3) => values ( ? , f ( ? ) ) , ( default , ? )
          """)
  void itsPatternHasNoValuesOrLengths(String sql, String pattern) {
    assertThat(StatementPattern.of(sql)).isEqualTo(pattern);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          select * from t where id > ? order by id limit 10 => false
          select * from t where meta ->> 'sku' = ? limit 1 => true
          """)
  void aPageIsNoSingleFetch(String sql, boolean isSingleFetch) {
    assertThat(StatementShape.of(sql).isSingleFetch()).isEqualTo(isSingleFetch);
  }

  @Test
  void aWordInAQuoteOrCommentMovesNoValue() {
    String sql = "/* from */ select ?, 'offset 5' from t offset 7";

    assertThat(StatementShape.of(sql).values().firstFilterBind()).isEqualTo(1);
    assertThat(SampleBinds.withoutOffsets(Sql.of(sql)).text())
        .endsWith("'offset 5' from t offset 0");
  }

  @Test
  @Timeout(60)
  void aHugeStatementNeedsNoStack() {
    String rows = "(1, 'a')" + ", (2, 'b')".repeat(100_000);
    String deep = "(".repeat(100_000) + "'" + "a''".repeat(1_000_000) + "'" + ")".repeat(100_000);

    assertThat(StatementShape.of("insert into t values " + rows).pattern())
        .isEqualTo("insert into t values ( ? , ? )");
    assertThat(StatementShape.of("select from t where a like " + deep).isJudged()).isTrue();
  }
}
