package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.story.format.StoryPath;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing passes by accident: each of these stories is an error, which names its line. */
class StoryMistakesTest extends OnStories {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      --@ measure m~--@ expects m.rows = 1~SELECT 1;                          | 2 | Did you mean expect?
      --@ measure m~-- @expect m.rows = 2~--@ shows Result~SELECT 1;          | 2 | gap before the @
      --@ measure m~--@ shows Result~SELECT 1; --@ expect m.rows = 2          | 3 | line of its own
      --@ measure m~--@ shows Result~SELECT~--@ expect m.rows = 2~1;          | 4 | inside a statement
      --@ measure m~--@ shows Result~SELECT 1;~--@ expect m.rows = 2          | 4 | No statement follows
      --@ measure m~--@ shows Result~SELECT 1;~--@ shows Sort~SELECT 2;       | 4 | which is not measured
      --@ measure m~--@ measure n~--@ shows Result~SELECT 1;                  | 1 | Give each measure a statement
      --@ measure m~--@ shows Result~--@ when major > 1~SELECT 1;             | 3 | No claim follows this when
      --@ measure m~--@ when true~--@ when false~--@ shows Result~SELECT 1;   | 2 | No claim follows this when
      --@ measure m~--@ shows~SELECT 1;                                       | 2 | --@ shows Seq Scan on t
      --@ measure a-b~--@ shows Result~SELECT 1;                              | 1 | only letters, digits and underscores
      \\set n 1 --@ vary n 1 2~--@ measure m~--@ shows Result~SELECT :n;      | 1 | comment after a command
      --@ measure m~--@ shows Result~SELECT 1;~\\q~--@ measure n~SELECT 2;    | 5 | quits before this line
      \\if false~--@ on 17~\\endif~--@ measure m~--@ shows Result~SELECT 1;   | 2 | about the whole story
      --@ on 13~--@ measure m~--@ shows Result~SELECT 1;                      | 1 | not a supported PostgreSQL version
      --@ on 17~--@ on 18~--@ measure m~--@ shows Result~SELECT 1;            | 2 | in line 1 already
      SELECT 1;                                                               | 1 | claims nothing
      --@ measure m~--@ published rows 1~SELECT 1;                            | 1 | claims nothing
      --@ measure m~--@ when major > 99~--@ shows Result~SELECT 1;            | 3 | No claim applied
      \\if false~--@ measure m~--@ shows Result~SELECT 1;~\\endif             | 3 | No claim applied
      --@ measure m~--@ shows Result~--@ when false~--@ expect n.rows = 1~SELECT 1; | 4 | No measure has the name 'n'
      --@ measure m~--@ faster m n~SELECT 1;                                  | 2 | No measure has the name 'n'
      --@ measure m~--@ same-rows m m~SELECT 1;                               | 2 | compared with itself
      --@ measure m~--@ expect m.time < 5~SELECT 1;                           | 2 | claim a ratio with faster
      --@ measure m~--@ expect n.rows = 1~SELECT 1;~--@ measure n~SELECT 1;   | 2 | has not been taken by now
      --@ measure m~--@ shows Result~SELECT 1;~--@ measure M~SELECT 1;        | 4 | An earlier measure has this name
      --@ measure m~--@ expect false) OR (true~SELECT 1;                      | 2 | one expression
      --@ measure m~--@ expect true; SELECT false~SELECT 1;                   | 2 | one expression
      --@ measure m~--@ expect m.rows~SELECT 1;                               | 2 | neither true nor false
      --@ measure m~--@ expect generate_series(1, 2) = 1~SELECT 1;            | 2 | gives 2 values
      --@ measure m~--@ expect m.rows = :nothing~SELECT 1;                    | 2 | cannot evaluate
      --@ measure m~--@ expect m.heap_fetches = 0~SELECT 1;                   | 2 | Only an Index Only Scan has them
      --@ measure m~--@ expect m.wal_bytes = 0~SELECT 1;                      | 2 | Write EXPLAIN (ANALYZE, WAL)
      --@ measure m~--@ expect m.rows = 1~EXPLAIN SELECT 1;                   | 2 | Write EXPLAIN (ANALYZE)
      --@ measure m~--@ expect m.buffers = 0~EXPLAIN (ANALYZE, BUFFERS OFF) SELECT 1; | 2 | m.buffers was not collected
      --@ measure m~--@ expect m.cost < 1~EXPLAIN (COSTS false) SELECT 1;     | 2 | m.cost was not collected
      --@ measure m~--@ shows Result~--@ when NULL::bool~--@ lacks Sort~SELECT 1; | 3 | This is NULL
      --@ measure m~--@ shows Result~VACUUM;                                  | 1 | cannot be measured
      --@ measure m~--@ shows Result~SELECT 1 AS n \\gset                     | 1 | cannot be measured
      --@ measure m~--@ shows Result~SELECT 1,~nothing;                       | 4 | does not exist
      SET enable_nothing = off;~--@ measure m~--@ shows Result~SELECT 1;      | 1 | unrecognized configuration parameter
      ALTER SYSTEM SET work_mem = '1MB';~--@ measure m~--@ shows Result~SELECT 1; | 1 | would have to skip this
      SET ROLE nobody_at_all;~--@ measure m~--@ shows Result~SELECT 1;        | 1 | does not exist
      --@ vary m 1 2~\\set n 1~--@ measure m~--@ shows Result~SELECT :n;      | 1 | never uses :m
      CREATE TABLE x ();~\\c postgres~--@ measure m~--@ shows x~TABLE x;       | 2 | would have to skip this
      \\c - someone~--@ measure m~--@ shows Result~SELECT 1;                  | 1 | would have to skip this
      BEGIN;~--@ measure m~--@ shows Result~DECLARE c CURSOR FOR SELECT 1;    | 2 | cannot be measured
      --@ measure m~--@ expect true --@ expect false~SELECT 1;                | 2 | only one directive
      --@ vary n 1,2~--@ measure m~--@ shows Result~SELECT :n;                | 1 | by spaces alone
      CREATE SEQUENCE s;~--@ measure m~SELECT nextval('s');~--@ measure n~--@ same-rows m n~SELECT 2::bigint; | 5 | changes the database
      --@ vary n 1, 2~--@ measure m~--@ shows Result~SELECT :n;               | 1 | by spaces alone
      --@ measure m~--@ growth m.rows is flat~SELECT 1;                       | 2 | needs exactly one vary
      --@ vary n 1 2~--@ measure m~--@ growth m.rows is flat~SELECT :n;       | 3 | four times the first
      --@ vary n 1 9~--@ measure m~--@ growth m.buffers is flat~SELECT :n;    | 3 | figures above 0
      --@ vary n 1 9~--@ measure m~--@ when :n > 1~--@ growth m.rows is flat~SELECT :n; | 4 | only some values
      --@ measure m~SELECT WHERE false;~--@ measure n~--@ same-rows m n~SELECT WHERE false; | 4 | could not differ
      """)
  void isAnError(String story, int line, String message) {
    assertMistake(run(story), line, message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      Sequential Scan      | SELECT * FROM t WHERE id = 1         | never prints
      SeqScan              | SELECT * FROM t WHERE id = 1         | never prints
      seq scan             | SELECT * FROM t WHERE id = 1         | never prints
      "Seq Scan"           | SELECT * FROM t WHERE id = 1         | never prints
      Seq Scan;            | SELECT * FROM t WHERE id = 1         | never prints
      Seq Scan -- why      | SELECT * FROM t WHERE id = 1         | never prints
      Seq Scan on tt       | SELECT * FROM t                      | never prints
      Seq Scan on v        | SELECT * FROM v                      | never prints
      Index Scan on t      | SELECT * FROM t WHERE id = 1         | never prints
      Nested Loop Join     | SELECT * FROM t WHERE id = 1         | never prints
      Seq Scan on public.t | SELECT * FROM t WHERE id = 1         | never prints
      Seq Scan on t        | EXPLAIN VERBOSE SELECT * FROM t      | in another spelling
      Filter: b = 42       | SELECT * FROM t WHERE b = 42         | in another spelling
      Filter: (b=42)       | SELECT * FROM t WHERE b = 42         | in another spelling
      Filter: (b != 42)    | SELECT * FROM t WHERE b != 42        | never prints
      (b IN (1, 2))        | SELECT * FROM t WHERE b IN (1, 2)    | never prints
      Index Scan on t_pkey | SELECT * FROM t WHERE id = 1         | in another spelling
      Scan using t_pkey    | TABLE t ORDER BY id DESC LIMIT 1     | in another spelling
      temp written         | SELECT * FROM generate_series(1, 400000) | in another spelling
      Seq Scan on x        | SELECT * FROM t x                    | in another spelling
      using t_pkey on x    | SELECT * FROM t x WHERE id = 1       | in another spelling
      Hash Join            | SELECT * FROM t LEFT JOIN t u USING (b) | in another spelling
      Heap Fetches         | EXPLAIN SELECT id FROM t WHERE id = 1 | the option ANALYZE
      WAL:                 | SELECT * FROM t WHERE id = 1         | the option WAL
      """)
  void soIsALackThatCouldNotFail(String text, String statement, String message) {
    assertMistake(
        run(TABLE + "CREATE VIEW v AS TABLE t;~--@ measure m~--@ lacks " + text + "~" + statement),
        7,
        message);
  }

  @Test
  void anIncludedFileHasNoDirectives() {
    file("other.sql", "--@ measure o~SELECT 1;");

    assertThat(
            run("\\i other.sql~--@ measure m~--@ shows Result~SELECT 1;").failure().orElseThrow())
        .hasMessageContaining("other.sql, line 1: An included file cannot have directives");
  }

  @Test
  void aRoundedCountDecidesNothingWithinItsRange() {
    String loops =
        "~SELECT (SELECT count(*) FROM t WHERE id = g AND b <> 7) FROM generate_series(1, 100) g;";

    assertMistake(
        run(TABLE + "--@ measure m~--@ expect m.rows_removed = 0" + loops), 6, "is from 0 to 50");
    assertHolds(run(TABLE + "--@ measure m~--@ expect m.rows_removed <= 50" + loops));
  }

  @Test
  void aConditionCannotWrite() {
    assertMistake(
        run("CREATE SEQUENCE s;~--@ measure m~--@ expect nextval('s') = 1~SELECT 1;"),
        3,
        "read-only");
  }

  @Test
  void aFolderHasItsStoriesAndNotWhatTheyInclude() throws IOException {
    Files.createDirectory(folder.resolve("below"));
    file("tables.sql", "SELECT 1;");
    file("forgotten.sql", "SELECT 1;");
    file("notes.txt", "");
    file("below/a.sql", "\\ir ../tables.sql~--@ measure m~--@ shows Result~SELECT 1;");

    assertThat(StoryPath.find(List.of(folder)))
        .extracting(StoryPath::name)
        .containsExactly("below/a.sql", "forgotten.sql");
  }
}
