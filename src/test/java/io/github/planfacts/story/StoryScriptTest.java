package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.report.judgement.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How a story's script is read and run: its text, its variables and its sessions. */
class StoryScriptTest extends OnStories {
  @Test
  void aStatementRunsOnceInTheScriptsTransaction() {
    assertHolds(
        run(
            """
        CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE child (id serial REFERENCES parent DEFERRABLE INITIALLY DEFERRED);
        INSERT INTO parent VALUES (1), (2);
        --@ measure kept
        --@ shows Insert on child
        --@ expect kept.plan #>> '{Plan,Node Type}' = 'ModifyTable'
        INSERT INTO child DEFAULT VALUES;
        BEGIN;
        --@ measure undone
        INSERT INTO child DEFAULT VALUES;
        ROLLBACK;
        --@ measure m
        --@ expect m.rows = 1 AND (SELECT last_value FROM child_id_seq) = 2
        TABLE child;
        """));
  }

  @Test
  void directivesInStringsRowsAndBranchesNotTakenAreNone() {
    assertHolds(
        run(
            """
        CREATE TABLE notes (line text);
        COPY notes FROM stdin;
        --@ nonsense
        \\.
        INSERT INTO notes VALUES ($$
        --@ nonsense $$);
        /*
        --@ nonsense */
        ---@ expect false
        \\if false
        --@ measure m
        --@ expect false
        \\else
        --@ measure m
        --@ expect m.rows = 2
        \\endif
        TABLE notes;
        """));
  }

  @Test
  void aFileReadsTheSameHoweverItIsSaved() {
    String story =
        "--@ claim Ünïcode~--@ measure m~--@ shows Function Scan on generate_series~--@ expect m.rows = 3~SELECT * FROM generate_series(1, 3);~";
    List<Fact> clean = claims(assertHolds(run(story)));

    for (String saved :
        List.of(
            story.replace("~", "\r\n"),
            "\uFEFF" + story,
            story.replace("~", " \t~\t"),
            story.replace(";~", ""),
            story.replace(' ', '\t'),
            story.replace("@ ", "@\u00A0"))) {
      StoryResult result = assertHolds(run(saved));
      assertThat(claims(result)).isEqualTo(clean);
      assertThat(result.test().claim()).isEqualTo("Ünïcode");
    }
  }

  private static List<Fact> claims(StoryResult result) {
    return result.test().facts().stream().filter(fact -> fact.name().contains("expect")).toList();
  }

  @Test
  void aVaryOverridesTheFileAndGivesEachValueANewDatabase() {
    String story =
        "--@ vary n 1 '2 + 0'~--@ vary k 5~\\set n 9~CREATE TABLE x AS SELECT generate_series(1, :n) + :k;~--@ measure m~--@ expect m.rows = :n~--@ expect m.rows < 2~TABLE x;";

    assertBroken(run(story))
        .hasMessageContaining("n=2 + 0, k=5, m, line 8")
        .hasMessageNotContaining("line 6");
  }

  @Test
  void aSecondSessionHoldsItsSnapshot() throws IOException {
    String story = Files.readString(Path.of("src/test/stories/old-snapshot.sql"));

    assertHolds(run(story.replaceFirst("session reader", "session Reader")));
    assertBroken(run(story.replace("ISOLATION LEVEL REPEATABLE READ", "")))
        .hasMessageContaining("held_back.heap_fetches is 0");
  }

  @Test
  void theServersWarningsAreNotes() {
    assertThat(
            assertHolds(
                    run("\\timing~SET LOCAL jit = off;~--@ measure m~--@ shows Result~SELECT 1;"))
                .test()
                .notes())
        .singleElement()
        .asString()
        .contains("SET LOCAL can only be used in transaction blocks", "line 2");
  }

  @Test
  void aConnectEndsTheSession() {
    assertHolds(
        run(
            TABLE
                + "SET enable_indexscan = off;~BEGIN;~DELETE FROM t;~\\c~--@ measure m~--@ shows Index Scan~--@ expect m.rows = 1"
                + LOOKUP));
  }
}
