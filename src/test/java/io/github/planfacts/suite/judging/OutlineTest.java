package io.github.planfacts.suite.judging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutlineTest {
  private static String outline(String sql) {
    return Outline.of(Sql.of(sql));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select o1_0.id from owners o1_0 where o1_0.name=?       | SELECT id, city FROM owners WHERE name = 'it''s'
          select a.x from a join b t on t.id=a.b where t.k=1      | select z.x from a as z inner join b on b.id = z.b where b.k = -2.5
          select * from t where id in (1)                         | select * from "t" where id in (?, ?, ?, ?, ?) -- why
          select x as c1 from t order by c1                       | select x as col_0 from t order by col_0
          update t set a=? where b=true                           | update t u set a=?, c=? where u.b=false
          select * from t where (a, b) in ((1, 2))                | select * from t where (a, b) in ((1, 2), (3, 4))
          select * from t where a - 1 > 'x' and b->'c' > 'x'      | select * from t where a - 2 > 'y' and b -> 'c' > 'y'
          select * from t order by a <-> 'x' limit 1              | select * from t order by a <-> 'y' limit 1
          select AT.a from t AT where AT.b = 1                    | select ATG.a from t ATG where ATG.b = 1
          select 1 from t first, u rows where first.a = rows.a    | select 1 from s.t x, u as y where x.a = y.a
          select a, b from t order by 2 desc limit 5              | select c, a, t.b as z from t order by z desc limit 9
          select * from t where a like 'x%' and b = '%'           | select * from t where a like 'it''s%' and b = 'y'
          select * from (select max(a) m from t) s where m > 1    | select * from (select max(a) as top from t) as q where top > 2
          with a as (select 1 from t) select * from a, u          | with b as (select 1 from t) select * from b, u
          select a.x from t a union select a.y from u a           | select b.x from t b union select c.y from u c
          select * from t a where a.k = 1 for update of a         | select * from t b where b.k = 1 for update of b
          select a from t order by a                              | select a, coalesce(upper(b), '') as b from t order by a asc
          select max(a.total) top from t a                        | select max(total) from t
          select * from t where a in (1, 2) order by f(a, 1)      | select * from t where a in (3) order by f(a, 2)
          select * from t where a = any (ARRAY ['x'])             | select * from t where a = any (array['y'])
          select * from t where json_value(a, '$.b') = f(c, 'x')  | select * from t where json_value(a, '$.b') = f(c, 'y')
          select * from t where json_value('{}', '$.b') = a       | select * from t where json_value('[]', '$.b') = a
          select * from t where json_exists(a, '$ ? (@ == "x")')  | select * from t where json_exists(a, '$ ? (@ == "y")')
          delete from t where a = E'x'                            | delete from t t1_0 where t1_0.a = $$y$$;
          """)
  void anEntrySurvivesAliasesColumnsAndValues(String one, String other) {
    assertThat(outline(one)).isEqualTo(outline(other));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select * from t where a = ?                     | select * from t where b = ?
          select * from t where a = ?                     | select * from u where a = ?
          select * from t where a = ?                     | select * from t where lower(a) = ?
          select * from t where a = ?                     | select * from t where a > ?
          select * from t where a->>'b' = ?               | select * from t where a->>'B' = ?
          select * from t where a #> '{b,c}' = ?          | select * from t where a #> '{b,d}' = ?
          select * from t where a #>> array['b', 'c'] = ? | select * from t where a #>> array['b', 'd'] = ?
          select * from t where a ->> cast('b' as text) = ? | select * from t where a ->> cast('c' as text) = ?
          select * from t where a->>('b') = ?             | select * from t where a->>('c') = ?
          select * from t where a->'b'->>0 = ?            | select * from t where a->'b'->>1 = ?
          select * from t where a['b'] = ?                | select * from t where a['c'] = ?
          select * from t where (t.a)['b']['c'] = ?       | select * from t where (t.a)['b']['d'] = ?
          select * from t where json_extract_path(a, 'b', 'c') = ? | select * from t where json_extract_path(a, 'b', 'd') = ?
          select * from t where JSONB_EXTRACT_PATH_TEXT(cast(a as jsonb),'b') = ? | select * from t where JSONB_EXTRACT_PATH_TEXT(cast(a as jsonb),'c') = ?
          select * from t where json_value(a, '$.b') = ?  | select * from t where json_value(a, '$.c') = ?
          select * from t where jsonb_path_query_first(a, '$."b"[0]') = ? | select * from t where jsonb_path_query_first(a, '$."c"[0]') = ?
          select * from t order by a limit 1              | select * from t order by b limit 1
          select max(total) from t                        | select max(placed) from t
          select count(*) from t                          | select * from t
          select distinct a from t                        | select distinct b from t
          select distinct on (a) * from t                 | select distinct on (b) * from t
          select * from t where a like 'x%'               | select * from t where a like '%x%'
          select * from t where a ilike lower('x%')       | select * from t where a ilike lower('%x')
          select * from t where a ~ '^x'                  | select * from t where a ~ 'x'
          select a, b, c from t order by 2                | select a, b, c from t order by 3
          select a, b from t order by 1                   | select b, a from t order by 1
          select * from t order by 2 limit 1              | select * from t order by 3 limit 1
          select a, b, count(*) from t group by 1         | select a, b, count(*) from t group by 2
          select a as c1 from t order by c1               | select b as c1 from t order by c1
          select * from t a, u b where a.k = 1            | select * from t a, u b where b.k = 1
          select * from t a, t b where a.k = 1            | select * from t a, t b where b.k = 1
          select * from t where cast(a as text) = ?       | select * from t where cast(a as int) = ?
          select * from (select a x, b y from t) s where x = 1 | select * from (select a x, b y from t) s where y = 1
          do $$ begin perform a from t; end $$            | do $$ begin perform a from u; end $$
          select (select 1 from u where a = t.a) from t   | select (select 1 from u where b = t.a) from t
          """)
  void anotherStatementIsAnotherEntry(String one, String other) {
    assertThat(outline(one)).isNotEqualTo(outline(other));
  }

  @Test
  void anOutlineCanBeRead() {
    assertThat(
            outline(
                "select o.id from owners o left join pets p on o.id=p.owner where o.n in (1,2)"))
        .isEqualTo(
            "select ... from owners left join pets on owners.id = pets.owner where owners.n in (?)");
  }

  @Test
  void aBindCountsByItsWildcardsAndByTheFiltersThatItTurnsOff() {
    String sql = "select * from t where (?::text is null or a = ?) and b like ? and c = ?";

    assertThat(Outline.of(Sql.of(sql, null, null, "%x%", "5%")))
        .isEqualTo(
            "select ... from t where ('null' :: text is null or a = ?) and b like '%…%' and c = ?");
    assertThat(Outline.of(Sql.of(sql, "x", "x", "x", null)))
        .isEqualTo("select ... from t where (? :: text is null or a = ?) and b like ? and c = ?");
  }

  /** A statement that the server refused may also need an entry. */
  @Test
  void anyRunOfWordsHasAnOutline() {
    List<String> words =
        List.of(
            "select distinct on from join using update set with as where order by union is null like returning of into only do a b \"c\" . , ( ) ( ) [ ] ; * :: 0 1 2 ? '%x' $$y$$"
                .split(" "));
    Random random = new Random(21);
    for (int round = 0; round < 5_000; round++) {
      String sql =
          random
              .ints(random.nextInt(1, 14), 0, words.size())
              .mapToObj(words::get)
              .collect(Collectors.joining(" "));

      assertThatCode(() -> Outline.of(Sql.of(sql, null, "%a"))).as(sql).doesNotThrowAnyException();
    }
  }

  /** Lists of format 1 are in users' repositories, and have these texts. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select o.id from owners o left join pets p on o.id=p.owner where o.n in (1,2) | select ... from owners left join pets on id = owner where n in (?)
          select max(total) m from t2 order by m, 2                                     | select ... from t2 order by _, ?
          select * from t where a['b'] = json_value(c, '$.d') and e->'f' = 1            | select ... from t where a [?] = json_value (c, ?) and e -> 'f' = ?
          update t set a = (select 1 from u) where b like 'x%'                          | update t set ... (select ? from u) where b like ?
          """)
  void theFirstFormatStaysAsItWas(String sql, String outline) {
    assertThat(FirstOutline.of(StatementText.shown(sql))).isEqualTo(outline);
  }
}
