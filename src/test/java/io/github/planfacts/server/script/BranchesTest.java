package io.github.planfacts.server.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.Client;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code \if} and {@code \gset}. With psql at hand, random scripts must give its rows. */
class BranchesTest extends OnScripts {
  private static final List<String> CONDITIONS =
      List.of(
          "true",
          "FALSE",
          "on",
          "of",
          "1",
          "0",
          "y",
          "No",
          "tr",
          ":flag",
          ":{?maybe}",
          ":{?never}",
          "'t'");

  private final Random random = new Random(Long.getLong("fuzz.seed", 8));
  private int rows;

  private String condition() {
    return CONDITIONS.get(random.nextInt(CONDITIONS.size()));
  }

  private String steps(int depth) {
    return IntStream.range(0, 1 + random.nextInt(3))
        .mapToObj(step -> step(depth))
        .collect(Collectors.joining());
  }

  private String step(int depth) {
    int id = ++rows;
    return switch (random.nextInt(depth > 3 ? 6 : 9)) {
      case 0 ->
          "SELECT count(*) %% 2 = 0 AS flag, nullif(%s %% 2, 0) AS maybe FROM t \\gset\n"
              .formatted(id);
      case 1 ->
          "SELECT 'it''s \\ %s' AS \"V\" \\gset p_\nINSERT INTO t VALUES (%<s, :'p_V');\n"
              .formatted(id);
      case 2 ->
          "INSERT INTO t VALUES (%s, 'twice') RETURNING id; \\gset\nINSERT INTO t VALUES (:id, 'after');\n"
              .formatted(id);
      case 3 -> "INSERT INTO t VALUES (%s, '\n\\endif\n' || :{?maybe}); -- \\else\n".formatted(id);
      case 4 ->
          "INSERT INTO t VALUES (%s, 'a'\n\\if %s\n|| ('b'\n\\else\n|| (('c')\n\\endif\n));\n"
              .formatted(id, condition());
      case 5 -> "\\unset maybe\n";
      default ->
          "\\if "
              + condition()
              + "\n"
              + steps(depth + 1)
              + (random.nextBoolean() ? "\\elif " + condition() + "\n" + steps(depth + 1) : "")
              + (random.nextBoolean() ? "\\else\n" + steps(depth + 1) : "")
              + "\\endif\n";
    };
  }

  @Test
  void randomBranchesGiveTheRowsThatPsqlGives() {
    Client psql = Client.require("psql", TestServer.VERSION);
    Path script =
        file(
            "branches.sql",
            "CREATE SCHEMA made; SET search_path = made; CREATE TABLE t (id int, v text);\n\\set flag on\n"
                + IntStream.range(0, 120).mapToObj(part -> steps(0)).collect(Collectors.joining()));
    psql.run(database.dataSource(), "-Xq", "--set=ON_ERROR_STOP=1", "--file=" + script);
    db.execute("ALTER SCHEMA made RENAME TO theirs");

    load(script);

    assertThat(rows("TABLE made.t")).hasSizeBetween(100, rows).isEqualTo(rows("TABLE theirs.t"));
  }

  @Test
  void aBranchThatIsNotTakenDoesNothing() {
    load(
        """
        SELECT :SERVER_VERSION_NUM < 140000 AS old \\gset
        \\if :old
        \\i missing.sql
        \\! false
        nonsense;
        \\if nonsense
        \\else
        \\q
        \\endif
        \\elif true
        CREATE TABLE t AS SELECT 1;
        \\elif nonsense
        \\endif
        """);

    assertThat(rows("TABLE t")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      \\if 1 > 0~\\endif                    | 1 | psql evaluates no expression
      \\if :unset~\\endif                   | 1 | has ':unset'
      SELECT 1;~\\if true                   | 2 | has no \\endif
      \\if false~SELECT 1;                  | 1 | has no \\endif
      \\endif                               | 1 | has no \\if before it
      \\if true~\\else~\\elif true~\\endif  | 3 | comes after its block's \\else
      \\if true~\\else if false~\\endif     | 2 | takes no condition
      SELECT 1 AS n WHERE false \\gset      | 1 | its query gave 0
      VALUES (1), (2) \\gset                | 1 | its query gave 2
      SELECT 1 \\gset                       | 1 | Name it with AS
      \\gset                                | 1 | follows no query
      """)
  void aMistakeNamesItsLine(String script, int line, String message) {
    assertRefused(script.replace('~', '\n'))
        .hasMessageContaining("line " + line + ": ")
        .hasMessageContaining(message);
  }
}
