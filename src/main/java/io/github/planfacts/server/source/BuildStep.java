package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The steps from a source to a server. Each knows which lines of its log tell why it failed. */
enum BuildStep {
  UNPACK(
      "Unpacking",
      "Could not unpack %s",
      "tar.*",
      "Name a whole tar archive, and install the program that it was compressed with, such as bzip2."),
  PATCH(
      "Applying",
      "%s does not apply",
      "Hunk .*FAILED.*|Reversed.*|No file to patch.*|patch: .*|File .*|.*already exists.*|\\|\\+\\+\\+ .*",
      "Rebase it on this source, or name the source and the earlier patches that it was made for."),
  COPY(
      "Copying",
      "Could not copy %s",
      "(cp|chown): .*",
      "Free some space, or choose another disk with -Dplanfacts.workDir=DIR."),
  CONFIGURE(
      "Configuring",
      "Could not configure %s",
      "configure: error: .*",
      "A build needs a C compiler, make, bison, flex and Perl: on Debian, apt-get install build-essential bison flex. If those are there, check planfacts.configure and planfacts.cflags."),
  COMPILE(
      "Compiling",
      "%s does not compile",
      ".*(: (fatal )?error[: ]|undefined reference|multiple definition|ERROR: |No rule to make|No space left|: not found).*",
      "Correct the source or the patch, or install what is missing."),
  TRAIN(
      "Training",
      "Could not train %s",
      ".*(FATAL|STATEMENT|error):.*",
      "Correct the training statements. They start in an empty database."),
  INSTALL(
      "Installing",
      "Could not install %s",
      ".*(install: |\\*\\*\\*).*",
      "Free some space, or choose another disk with -Dplanfacts.workDir=DIR."),
  TEST(
      "Running PostgreSQL's tests on",
      "PostgreSQL's tests could not run on %s",
      ".*(Bail out|FATAL|TRAP|\\*\\*\\*).*",
      "A patch that breaks initdb or the server's start ends like this.");

  private static final int MOST_LINES = 8;

  private final String doing;
  private final String failed;
  private final String cause;
  private final String remedy;

  BuildStep(String doing, String failed, String cause, String remedy) {
    this.doing = doing;
    this.failed = failed;
    this.cause = cause;
    this.remedy = remedy;
  }

  String progress(String subject, String output) {
    long compiled = output.lines().filter(line -> line.contains(" -c -o ")).count();
    long tests = output.lines().filter(line -> RegressionTests.RESULT.matcher(line).find()).count();
    return doing
        + " "
        + subject
        + (tests > 0
            ? ", " + Text.counted(tests, "test") + " so far"
            : compiled > 0 ? ", " + Text.counted(compiled, "file") + " so far" : "");
  }

  SetupException failure(String subject, String output, Path log) {
    List<String> lines = new ArrayList<>();
    String file = "";
    for (String line : output.lines().toList()) {
      if (line.startsWith("patching file ")) {
        file = line.substring("patching file ".length()) + ": ";
      } else if (line.matches(cause) && lines.size() < MOST_LINES) {
        lines.add("  " + Text.brief((line.matches("Hunk.*|Reversed.*") ? file : "") + line, 300));
      }
    }
    return new SetupException(
        "%s: %s\n%s\nThe log is %s"
            .formatted(
                failed.formatted(subject),
                lines.isEmpty() ? Command.tail(output) : String.join("\n", lines).strip(),
                remedy,
                log));
  }
}
