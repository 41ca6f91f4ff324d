package io.github.planfacts.server.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.support.Given;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildCacheTest extends OnTinySource {
  /** The files that the last make of this build compiled. */
  private List<String> compiled(Recipe recipe) throws IOException {
    Path home = install(recipe).home();
    Path log =
        home.resolveSibling(home.getFileName().toString().replace("build", "logs"))
            .resolve("compile.log");
    return Files.readAllLines(log).stream()
        .filter(line -> line.endsWith(".c"))
        .map(line -> line.replaceAll(".*/", ""))
        .toList();
  }

  @Test
  void patchesApplyInOrderAndTheTreeStaysAsItWas() throws IOException {
    Contents before = Contents.of(tree);

    assertThat(answer(recipe(tree, answering(1, 2), answering(2, 3)))).isEqualTo("3");
    assertThat(answer(recipe(tree))).isEqualTo("1");
    assertThat(Contents.of(tree)).isEqualTo(before);
  }

  @Test
  void aSecondRunCompilesNothingWhereverTheSameBytesAre() throws IOException {
    inTree("tar -czf ../a.tar.gz -C .. 'my c++ source' && cp ../a.tar.gz ../b.tar.gz");
    Path program =
        install(recipe(folder.resolve("a.tar.gz"), answering(1, 2))).home().resolve("bin/postgres");
    FileTime made = Files.getLastModifiedTime(program);

    assertThat(
            install(recipe(folder.resolve("b.tar.gz"), answering(1, 2)))
                .home()
                .resolve("bin/postgres"))
        .isEqualTo(program);
    assertThat(Files.getLastModifiedTime(program)).isEqualTo(made);
  }

  @Test
  void onlyWhatAPatchOrAnEditTouchesIsCompiledAgain() throws IOException {
    Path newFile =
        patch(
            """
            --- a/src/backend/Makefile
            +++ b/src/backend/Makefile
            @@ -2,0 +3 @@
            +\textra.o \\
            --- /dev/null
            +++ b/src/backend/extra.c
            @@ -0,0 +1 @@
            +int extra;
            """);

    assertThat(compiled(recipe(tree, answering(1, 2)))).containsExactly("answer.c");
    assertThat(compiled(recipe(tree, newFile))).containsExactly("extra.c");
    inTree("sed -i 's/1 +/7 +/' src/backend/answer.c && touch -d 2001-01-01 src/backend/answer.c");
    assertThat(compiled(recipe(tree))).containsExactly("answer.c");
    assertThat(answer(recipe(tree))).isEqualTo("7");
  }

  @Test
  void flagsCountWhereverTheyComeFrom() throws IOException {
    Path inMakefile =
        patch(
            "--- a/src/backend/Makefile\n+++ b/src/backend/Makefile\n@@ -0,0 +1 @@\n+CFLAGS += -DBONUS=20\n");
    Path inConfigure =
        patch(
            "--- a/configure\n+++ b/configure\n@@ -5,0 +6 @@\n+echo 'CFLAGS += -DBONUS=30' >>config.status\n");

    assertThat(answer(recipe(tree))).isEqualTo("1");
    assertThat(answer(Given.settings(Map.of("planfacts.cflags", "-DBONUS=10"), () -> recipe(tree))))
        .isEqualTo("11");
    assertThat(answer(recipe(tree, inMakefile))).isEqualTo("21");
    assertThat(answer(recipe(tree, inConfigure))).isEqualTo("31");
  }

  @Test
  void aFileThatIsGoneIsMissed() throws IOException {
    install(recipe(tree));
    Files.delete(tree.resolve("src/backend/answer.c"));

    assertThatThrownBy(() -> install(recipe(tree)))
        .hasMessageContainingAll("does not compile", "No rule to make");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"true", "git init -q . && printf '*.o\\npostgres\\nconfig.status\\n' >.gitignore"})
  void whatWasCompiledInTheTreeItselfIsNotUsed(String versionControl) throws IOException {
    inTree(versionControl + " && sh configure CFLAGS=-DBONUS=50 && make");
    Contents before = Contents.of(tree);

    assertThat(answer(recipe(tree))).isEqualTo("1");
    assertThat(Contents.of(tree)).isEqualTo(before);
    inTree("sed -i 's/1 +/2 +/' src/backend/answer.c && make -B");
    assertThat(answer(recipe(tree))).isEqualTo("2");
  }

  @Test
  void aBuildThatLostAFileIsMadeAgainAndAnUnusedOneIsRemoved() throws IOException {
    Path unused = install(recipe(tree, answering(1, 2))).home();
    Files.delete(install(recipe(tree)).home().resolve("bin/postgres"));
    Files.setLastModifiedTime(unused, FileTime.from(Instant.now().minus(Duration.ofDays(15))));

    assertThat(answer(recipe(tree))).isEqualTo("1");
    assertThat(unused).doesNotExist();
  }

  @Test
  void aFailureNamesItsCauseAndItsLogAndSpoilsNoLaterBuild() throws IOException {
    Path broken =
        patch("--- a/src/backend/main.c\n+++ b/src/backend/main.c\n@@ -1,0 +2 @@\n+nonsense;;(\n");

    assertFails(
        recipe(tree, answering(5, 6)),
        ".patch does not apply",
        "src/backend/answer.c: Hunk #1 FAILED");
    assertFails(recipe(tree, answering(1, 2), answering(1, 2)), "does not apply", "Reversed");
    assertFails(recipe(tree, broken), "does not compile", "main.c:3:", "error");
    assertFails(
        recipe(tree).configuredWith(List.of("BISON=none")), "bison not found", "apt-get install");
    assertFails(recipe(patch("no archive")), "Could not unpack");
    assertThat(answer(recipe(tree))).isEqualTo("1");
  }

  private void assertFails(Recipe recipe, String... parts) {
    assertThatThrownBy(() -> install(recipe))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(parts)
        .satisfies(
            error ->
                assertThat(Path.of(error.getMessage().replaceAll("(?s).*The log is ", "")))
                    .isNotEmptyFile());
  }

  @Test
  void anotherSourceThanIsNeededIsRefused() {
    assertThatThrownBy(() -> install(recipe(tree).requiring("18.7")))
        .hasMessageContainingAll("18.6, but 18.7 is needed");
    assertThatThrownBy(() -> install(recipe(tree.resolve("src"))))
        .hasMessageContaining("is not PostgreSQL's source");
  }
}
