package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.report.run.Progress;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Runs the programs of one build, with a log for each step. */
record BuildTools(Recipe recipe, Path logs, Duration limit) {
  /** The file by which a tree shows that it has been configured. */
  static final String CONFIGURED = "config.status";

  /** Any other variable, such as CFLAGS or MAKEFLAGS, could change a build behind its key. */
  private static final Pattern KEPT_VARIABLES = Pattern.compile("PATH|HOME|TMPDIR|CCACHE_\\w+");

  static ProcessBuilder program(List<String> command, Path directory) {
    ProcessBuilder builder = Command.builder(command, directory);
    builder.environment().keySet().removeIf(KEPT_VARIABLES.asMatchPredicate().negate());
    builder.environment().put("LC_ALL", "C");
    // Each installation then finds its own libpq, wherever it is moved.
    builder.environment().put("LD_RUN_PATH", "$ORIGIN/../lib");
    return builder;
  }

  static void require(String program) {
    if (Command.onPath(program).isEmpty() && !new File(program).isAbsolute()) {
      throw new SetupException(
          "A build from source needs "
              + program
              + ", which is not on the PATH. Install it; on Debian, apt-get install build-essential bison flex.");
    }
  }

  /** Configures a tree, and removes what another build has left in it. */
  void configure(Path tree, String subject) throws IOException {
    boolean wasBuilt = Files.exists(tree.resolve(CONFIGURED));
    run(
        BuildStep.CONFIGURE,
        subject,
        tree,
        Stream.concat(Stream.of("sh", "./configure"), recipe.arguments().stream()).toList());
    if (wasBuilt) {
      run(BuildStep.CONFIGURE, subject, tree, List.of("make", "clean"));
    }
  }

  /** Compiles the server and contrib, whose modules planfacts uses. */
  void compile(Path tree, String subject) throws IOException {
    List<String> make =
        new ArrayList<>(
            List.of("make", "-j" + Runtime.getRuntime().availableProcessors(), "world-bin"));
    if (recipe.isInstrumented()) {
      // Only then does libpq's makefile allow the call of exit that gcc adds.
      make.add("enable_coverage=yes");
    }
    run(BuildStep.COMPILE, subject, tree, make);
  }

  /** Returns the installation's home, which is somewhere below the folder. */
  Path install(Path tree, Path folder) throws IOException {
    run(
        BuildStep.INSTALL,
        recipe.label(),
        tree,
        List.of("make", "install-world-bin", "DESTDIR=" + folder));
    return folder.resolve("usr/local/pgsql");
  }

  /** Keeps times and links, by which make knows what is up to date. */
  void copy(Path from, Path to) throws IOException {
    run(
        BuildStep.COPY,
        recipe.label(),
        logs,
        List.of("cp", "-RPp", from.toString(), to.toString()));
  }

  void run(BuildStep step, String subject, Path directory, List<String> command)
      throws IOException {
    Path log = log(step.name());
    if (!succeeds(step, subject, program(command, directory), log)) {
      throw step.failure(subject, Command.read(log), log);
    }
  }

  Path log(String name) throws IOException {
    return Files.createDirectories(logs).resolve(name.toLowerCase(Locale.ROOT) + ".log");
  }

  boolean succeeds(BuildStep step, String subject, ProcessBuilder program, Path log)
      throws IOException {
    require(program.command().get(0));
    try {
      return Progress.during(
          () -> step.progress(subject, Command.logSoFar(log)),
          () -> Uncheck.get(() -> Command.exitCode(program, log, limit) == 0));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
