package io.github.planfacts.server.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.support.Given;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A patch as people make and save it. */
class PatchTest extends OnTinySource {
  private static final String EDIT = "sed -i 's/1 +/2 +/' src/backend/answer.c";
  private static final String GIT = "git -c user.name=a -c user.email=a@example.org ";

  /** Runs the command in a changed copy of the tree, with the original beside it as {@code old}. */
  private String made(String command) throws IOException {
    inTree(
        "cp -R . ../old && cp -R . ../new && cd ../new && git init -q . && git add . && %1$s commit -qm one && %2$s && %1$s commit -qam two && { %3$s; true; } >\"%4$s\""
            .formatted(GIT, EDIT, command, folder.resolve("made")));
    return Files.readString(folder.resolve("made"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git format-patch -1 --stdout",
        "git diff -U0 HEAD~",
        "git diff --no-prefix HEAD~",
        "diff -u ../old/src/backend/answer.c ./src/backend/answer.c",
        "diff -u $PWD/../old/src/backend/answer.c $PWD/src/backend/answer.c",
        "cd .. && diff -rc -x .git old new",
        "cd .. && diff -r -x .git old new"
      })
  void everyFormatAppliesHoweverItWasSaved(String command) throws IOException {
    String text = made(command);

    for (String saved :
        List.of(text, "\uFEFF" + text.replace("\n", "\r\n"), text.stripTrailing())) {
      assertThat(answer(recipe(tree, patch(saved)))).as(saved).isEqualTo("2");
    }
  }

  @Test
  void aSeriesInOneFileMayRenameAndChangeAgain() throws IOException {
    String series =
        made(
            "git mv src/backend/answer.c src/backend/reply.c && sed -i s/answer.o/reply.o/ src/backend/Makefile && sed -i 's/2 +/3 +/' src/backend/reply.c && "
                + GIT
                + "commit -qam three && git format-patch -2 --stdout");

    assertThat(answer(recipe(tree, patch(series)))).isEqualTo("3");
  }

  @Test
  void anEmptyPatchIsToldAndAFileWithoutAChangeIsRefused() throws IOException {
    Path utf16 =
        Files.writeString(patch(""), Files.readString(answering(1, 2)), StandardCharsets.UTF_16);

    assertThat(install(recipe(tree, patch("\n"))).provenance().get("source"))
        .contains("is empty, and changes nothing");
    assertThatThrownBy(() -> install(recipe(tree, utf16)))
        .hasMessageContainingAll("holds no change", "UTF-16");
  }

  @Test
  void aSettingIsSplitAtThePlusSignsBetweenPaths() throws IOException {
    Path patch = answering(1, 2);

    assertThat(SettingValues.sourceAndPatches(tree + "+" + patch + "+" + patch))
        .containsExactly(tree, patch, patch);
    assertThatThrownBy(() -> SourceBuild.parse("source:" + tree + "+missing.patch"))
        .hasMessageContainingAll("There is no patch at", "missing.patch");
    assertThat(SettingValues.configureFlags("--with-lz4  CC='ccache gcc'"))
        .containsExactly("--with-lz4", "CC=ccache gcc");
    assertThatThrownBy(() -> SettingValues.configureFlags("--prefix=/usr"))
        .hasMessageContaining("Leave out --prefix");
    assertThatThrownBy(() -> SettingValues.configureFlags("-O3"))
        .hasMessageContaining("planfacts.cflags");
  }

  @Test
  void aCheckoutIsNamedByItsCommitAndIsNeverComparedWithItself() throws IOException {
    String commit =
        inTree(
            "git init -q . && git add . && "
                + GIT
                + "commit -qm one && git rev-parse --short HEAD");
    assertThat(install(recipe(tree)).provenance())
        .containsEntry("source", "my c++ source (" + commit + ")");
    inTree(EDIT);

    assertThat(install(recipe(tree)).provenance().get("source"))
        .endsWith(", with uncommitted changes)");
    assertThatThrownBy(
            () ->
                Given.settings(
                    Map.of("planfacts.candidate", "source:" + tree),
                    () -> BuildComparison.fromSettings("18", "19", Dataset.empty())))
        .hasMessageContaining("would be compared with itself");
  }
}
