package io.github.planfacts.suite.judging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.planfacts.sql.Sql;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Users' lists of accepted findings have these texts, so even their oddities must stay. */
class StoredOutlinesTest {
  static Stream<Arguments> outlines() {
    return Stream.of(
        arguments(
            "select a from t where b = 1e-5 and c = 1_000 and d = .5 and e=-1 and f = $1 and g = x'1f'",
            "select ... from t where b = ? - ? and c = ? and d = . ? and e =? and f = $ ? and g = ?",
            "select ... from t where b = ? and c = ? _000 and d ? and e =? and f = $ ? and g = ?"),
        arguments(
            "SELECT /* a */ \"A\"\"b\" FROM \"t\" WHERE c LIKE E'%\\'s' AND d = $q$it's$q$ AND e ILIKE $$a%$$ -- f",
            "select ... from t where c like ? and d = ? and e ilike ?",
            "select ... from t where c like e '%…' and d = ? and e ilike '…%'"),
        arguments(
            "select * from t where m #> array['a','b'] = '1' and m['k'] = '2' and m ->> 'l' = '3' and m ?? 'n'",
            "select ... from t where m #> array [?] = ? and m [?] = ? and m ->> 'l' = ? and m ? ? ?",
            "select ... from t where m #> array ['a', 'b'] = ? and m ['k'] = ? and m ->> 'l' = ? and m ? ? ?"),
        arguments(
            "select * from t where jsonb_extract_path(m,'a','b','c','d','e','f','g','h') = json_value(f(g(m)), '$.y')",
            "select ... from t where jsonb_extract_path (m, ?) = json_value (f (g (m)), ?)",
            "select ... from t where jsonb_extract_path (m, 'a', 'b', 'c', 'd', 'e', 'f', 'g', ?) = json_value (f (g (m)), ?)"),
        arguments(
            "select a from t where b = 'n'\n 'm' and c = E'n'\n'\\'' and d = 1",
            "select ... from t where b = ? and c = ? and d = ?",
            "select ... from t where b = ? and c = ? and d = ?"),
        arguments(
            "DO $$ begin for i in 1..9 loop delete from t where a = 'x'; end loop; end $$",
            "do begin for i in ? . ? delete from t where a = ? ; end loop ; end",
            "do begin for i in ? loop delete from t where a = ? ; end loop ; end"));
  }

  @ParameterizedTest
  @MethodSource("outlines")
  void eachFormatStaysAsItWas(String sql, String first, String second) {
    assertThat(FirstOutline.of(StatementText.shown(sql))).isEqualTo(first);
    assertThat(Outline.of(Sql.of(sql))).isEqualTo(second);
  }
}
