package io.github.planfacts.server.source;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.machine.Installation;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A source tree with PostgreSQL's layout and targets, whose one program compiles in an instant. */
abstract class OnTinySource {
  @TempDir Path folder;
  Path tree;

  @BeforeEach
  void writeTree() throws IOException {
    assumeTrue(
        Platform.isLinux()
            && Shell.succeeds("for p in cc make patch git tar; do command -v $p || exit; done"),
        "Needs Linux with cc, make, patch, git and tar");
    tree = folder.resolve("my c++ source");
    write(
        "configure",
        """
        PACKAGE_VERSION='18.6'
        for flag; do case $flag in
          CFLAGS=*) echo "$flag" >config.status;;
          BISON=*) echo 'configure: error: bison not found'; exit 1;;
        esac; done
        """);
    write(
        "Makefile",
        """
        include config.status src/backend/Makefile
        world-bin: postgres
        postgres: $(addprefix src/backend/,$(OBJS)); cc -o $@ $^
        %.o: %.c; cc $(CFLAGS) -c -o $@ $<
        clean:; rm -f postgres src/backend/*.o
        install-world-bin:; install -D postgres $(DESTDIR)/usr/local/pgsql/bin/postgres
        """);
    write("src/backend/Makefile", "OBJS = \\\n\tanswer.o \\\n\tmain.o\n");
    write(
        "src/backend/answer.c",
        "#ifndef BONUS\n#define BONUS 0\n#endif\nint answer(void)\n{\n\treturn 1 + BONUS;\n}\n");
    write(
        "src/backend/main.c",
        "#include <stdio.h>\nint answer(void);\nint main(void) { printf(\"%d\", answer()); }\n");
  }

  void write(String file, String text) throws IOException {
    Files.createDirectories(tree.resolve(file).getParent());
    Files.writeString(tree.resolve(file), text);
  }

  String inTree(String script) {
    return Shell.run(new ProcessBuilder("sh", "-c", script).directory(tree.toFile()));
  }

  Path patch(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "it's $a ", ".patch"), text);
  }

  Path answering(int from, int to) throws IOException {
    return patch(
        "--- a/src/backend/answer.c\n+++ b/src/backend/answer.c\n@@ -6 +6 @@\n-\treturn %s + BONUS;\n+\treturn %s + BONUS;\n"
            .formatted(from, to));
  }

  Recipe recipe(Path source, Path... patches) {
    return Recipe.of(source, Configuration.read()).patched(List.of(patches));
  }

  Installation install(Recipe recipe) throws IOException {
    Configuration configuration =
        Given.settings(
            Map.of("planfacts.workDir", folder.resolve("work").toString()), Configuration::read);
    return new BuildCache(WorkArea.open(configuration), recipe).install();
  }

  /** What the built program prints. */
  String answer(Recipe recipe) throws IOException {
    return Shell.run(install(recipe).home().resolve("bin/postgres").toString());
  }
}
