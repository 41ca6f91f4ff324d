package io.github.planfacts.server.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.SetupException;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random scripts, which psql and planfacts must read alike. {@code -Dfuzz.seed} gives others. */
class AgainstPsqlTest extends OnScripts {
  private static final List<String> PIECES =
      List.of(
          "'", "''", "\"", "\\'", "E'", "e'", "U&'", "x'", "N'", "$$", "$a$", "$é$", "$1", "$",
          "a$b", "--", "-", "/*", "*/", "*", "/", "(", ")", " ", "\n", "\n\n", "\t", "e", " 1 ",
          "é", "::", "?", " CASE ", " END ");
  private static final String CUT = ";";
  private static final Pattern SENT = Pattern.compile("m(\\d+);\n/?\\*{20}");

  private final Client psql = Client.require("psql", TestServer.VERSION);
  private final Random random = new Random(Long.getLong("fuzz.seed", 8));
  private int marks;

  private String pieces(int most, Supplier<String> semicolon) {
    return IntStream.range(0, random.nextInt(most))
        .mapToObj(
            i ->
                random.nextInt(4) == 0
                    ? semicolon.get()
                    : PIECES.get(random.nextInt(PIECES.size())))
        .collect(Collectors.joining());
  }

  /** Each semicolon has a number before it, which tells where a statement was cut. */
  private String soup() {
    return (random.nextInt(4) == 0 ? "CREATE OR REPLACE FUNCTION f() BEGIN ATOMIC " : "")
        + pieces(40, () -> " m" + ++marks + CUT)
        + " tail";
  }

  /** Empty if a backslash is outside quotes, and so no SQL. */
  private Optional<List<String>> cuts(String script) {
    Splitter splitter =
        new Splitter(Lines.of(script, new SourceLine(folder, 1)), () -> true, new Variables());
    List<String> cuts = new ArrayList<>();
    try {
      for (Optional<Splitter.Part> part = splitter.next();
          part.isPresent();
          part = splitter.next()) {
        if (!(part.get() instanceof ScriptStatement statement)) {
          return Optional.empty();
        }
        if (!statement.text().endsWith("tail")) {
          cuts.add(statement.text().substring(statement.text().lastIndexOf('m') + 1));
        }
      }
    } catch (SetupException stillOpen) {
      assertThat(stillOpen).hasMessageContaining("never closed");
    }
    return Optional.of(cuts);
  }

  @Test
  void anyTextIsCutAtTheSameSemicolons() throws IOException {
    Path log = folder.resolve("sent.log");
    List<String> arguments = new ArrayList<>(List.of("-X", "--log-file=" + log));
    List<String> ours = new ArrayList<>();
    for (int i = 0; i < 2_000; i++) {
      String script = soup();
      Optional<List<String>> cuts = cuts(script);
      if (cuts.isPresent()) {
        ours.addAll(cuts.get());
        arguments.add("--file=" + file(i + ".sql", script));
      }
    }
    arguments.add("--command=ROLLBACK");

    psql.run(database.dataSource(), arguments.toArray(String[]::new));

    assertThat(ours).hasSizeBetween(1_000, marks / 2);
    assertThat(ours)
        .isEqualTo(
            SENT.matcher(Files.readString(log)).results().map(sent -> sent.group(1)).toList());
  }

  private String gap() {
    String noise = pieces(6, () -> CUT);
    return switch (random.nextInt(4)) {
      case 0 -> " --" + noise.replace("\n", "") + "\n";
      case 1 -> " /* /*" + noise.replace("*", "").replace("/", "") + " */; */ ";
      case 2 -> "\n\n";
      default -> " ";
    };
  }

  private String statement(int id) {
    String value = pieces(12, () -> CUT);
    String plain = "'" + value.replace("'", "''") + "'";
    String insert = "INSERT INTO t" + gap() + "VALUES (" + id + "," + gap();
    return switch (random.nextInt(8)) {
      case 0 -> insert + plain + ");";
      case 1 -> insert + "E'" + value.replace("\\", "\\\\").replace("'", "\\'") + "');";
      case 2 -> insert + "$q$" + value + " $q$)" + gap() + ";;";
      case 3 ->
          "\nCOPY t FROM stdin;\n%s\t%s\n\\.\n"
              .formatted(id, value.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n"));
      case 4 ->
          "\nCOPY t FROM stdin CSV;\n%s,\"%s\"\n\\.\n".formatted(id, value.replace("\"", "\"\""));
      case 5 ->
          "CREATE PROCEDURE p%s()%sBEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; %s%s);%sEND; CALL p%1$s();"
              .formatted(id, gap(), insert, plain, gap());
      case 6 -> "DO $do$ BEGIN " + insert + plain + "); END $do$;";
      default ->
          "\n\\set v '%s'\n%s:'v');"
              .formatted(
                  value.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n"), insert);
    };
  }

  @Test
  void aValidScriptGivesTheSameRows() {
    Path script =
        file(
            "valid.sql",
            IntStream.range(0, 600)
                .mapToObj(id -> gap() + statement(id))
                .collect(
                    Collectors.joining(
                        "",
                        "BEGIN; CREATE SCHEMA made; SET search_path = made; CREATE TABLE t (id int, v text);",
                        "COMMIT;")));
    psql.run(database.dataSource(), "-Xq", "--set=ON_ERROR_STOP=1", "--file=" + script);
    db.execute("ALTER SCHEMA made RENAME TO theirs");

    load(script);

    assertThat(rows("TABLE made.t")).hasSize(600).isEqualTo(rows("TABLE theirs.t"));
  }
}
