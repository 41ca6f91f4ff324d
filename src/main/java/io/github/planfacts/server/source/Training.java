package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.ServerAccount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Runs a recipe's training statements, to give the compiler a profile.
 *
 * @param home the same source and patches, compiled to count which way each branch goes
 */
record Training(Path home, ServerAccount account) {
  /** Leaves each file's profile beside its source in the tree, where gcc looks for it. */
  void profile(Path tree, BuildTools tools) throws IOException {
    Path folder = Files.createDirectory(tree.resolveSibling("training"));
    account.giveTo(folder);
    Path script =
        Files.writeString(
            folder.resolve("script"),
            tools.recipe().training().stream()
                .map(statement -> statement + "\n;\n\n")
                .collect(Collectors.joining()));
    run(tools, program(folder, "initdb", "--no-sync", "--encoding=UTF8", "-D", "data"));
    // Single-user mode would otherwise go on after an error, and exit with 0.
    run(
        tools,
        program(
                folder,
                "postgres",
                "--single",
                "-j",
                "-D",
                "data",
                "--exit_on_error=on",
                "postgres")
            .redirectInput(script.toFile()));
    List<String> profiles =
        Contents.filesIn(folder).stream().filter(file -> file.endsWith(".gcda")).toList();
    if (profiles.isEmpty()) {
      throw new SetupException(
          "Training %s left no profile. Compile it with gcc.".formatted(tools.recipe().label()));
    }
    for (String file : profiles) {
      // A profile is named after the whole path of its object, in another workshop.
      Path target = tree.resolve(file.replaceFirst(".*/scratch/tree/", ""));
      Files.createDirectories(target.getParent());
      Files.move(folder.resolve(file), target);
    }
  }

  private ProcessBuilder program(Path folder, String name, String... arguments) {
    ProcessBuilder program =
        BuildTools.program(account.command(home.resolve("bin").resolve(name), arguments), folder);
    program.environment().put("GCOV_PREFIX", folder.resolve("profiles").toString());
    return program;
  }

  private static void run(BuildTools tools, ProcessBuilder program) throws IOException {
    String subject = tools.recipe().label();
    Path log = tools.log(BuildStep.TRAIN.name());
    if (!tools.succeeds(BuildStep.TRAIN, subject, program, log)) {
      throw BuildStep.TRAIN.failure(subject, Command.read(log), log);
    }
  }
}
