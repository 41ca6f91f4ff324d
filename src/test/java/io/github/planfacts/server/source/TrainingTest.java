package io.github.planfacts.server.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tiny server calls the function that its input names, and gcc tells which never ran. */
class TrainingTest extends OnTinySource {
  @BeforeEach
  void writeServer() throws IOException {
    assumeTrue(Shell.succeeds("cc -v 2>&1 | grep -q '^gcc version'"), "Needs gcc");
    WorkArea.createOpen(folder); // Root's training runs as another user.
    write(
        "Makefile",
        """
        include config.status
        world-bin: postgres
        postgres: src/backend/main.o src/backend/answer.o; cc $(CFLAGS) -o $@ $^
        %.o: %.c; cc $(CFLAGS) -c -o $@ $<
        bin = $(DESTDIR)/usr/local/pgsql/bin
        install-world-bin:; install -D postgres $(bin)/postgres; cp postgres $(bin)/initdb; \\
          objdump -t src/backend/main.o | sed -n 's/.* F .text.unlikely.* //p' >$(bin)/cold
        """);
    write(
        "src/backend/main.c",
        """
        #include <stdio.h>
        int answer(void);
        __attribute__((noinline)) void ascend(void) { printf("%d", answer()); }
        __attribute__((noinline)) void descend(void) { printf("%d", -answer()); }
        int main(void) {
          for (int c; (c = getchar()) != EOF;) {
            if (c == 'a') ascend();
            if (c == 'd') descend();
            if (c == '!') return puts("FATAL: syntax error");
          }
        }
        """);
  }

  private List<String> neverRan(Recipe recipe) throws IOException {
    return Files.readAllLines(install(recipe).home().resolve("bin/cold"));
  }

  @Test
  void theCompilerLearnsWhatTheTrainingRan() throws IOException {
    Recipe ascending = recipe(tree).trainedOn(List.of("a"));
    Recipe descending = recipe(tree).trainedOn(List.of("d"));

    assertThat(neverRan(recipe(tree))).isEmpty();
    assertThat(neverRan(ascending)).contains("descend").doesNotContain("ascend");
    assertThat(neverRan(descending)).contains("ascend").doesNotContain("descend");
    assertThat(ascending.toString()).contains("-fprofile-use").isNotEqualTo(descending.toString());
  }

  @Test
  void aTrainedBuildHasItsPatches() throws IOException {
    Recipe patched = recipe(tree, answering(1, 2)).trainedOn(List.of("a"));

    assertThat(Shell.run("sh", "-c", "echo a | \"$0\"/bin/postgres", "" + install(patched).home()))
        .isEqualTo("2");
  }

  @Test
  void aTrainingThatFailsOrCountsNothingIsAnError() throws IOException {
    assertThatThrownBy(() -> install(recipe(tree).trainedOn(List.of("!"))))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("Could not train", "FATAL: syntax error");

    write("src/backend/main.c", "#include <unistd.h>\nint main(void) { _exit(0); }\n");
    assertThatThrownBy(() -> install(recipe(tree).trainedOn(List.of("a"))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("left no profile");
  }
}
