package io.github.planfacts.server.source;

import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.ServerAccount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Runs PostgreSQL's regression and isolation tests in a compiled tree. */
public final class RegressionTests {
  /** A test's line: "ok 7 + name" from 16 on, and "test name ... ok" before. */
  static final Pattern RESULT =
      Pattern.compile(
          "(?m)^(?:(ok|not ok) +\\d+ +[-+] (\\S+)|(?:test| {4}) (\\S+) +\\.\\.\\. (ok|FAILED))");

  private static final List<String> SUITES = List.of("regress", "isolation");

  private RegressionTests() {}

  /** Tests are named like {@code regress/join}. The folder has their logs and differences. */
  public record Results(List<String> passed, List<String> failed, Path logs) {}

  static Results run(Path tree, ServerAccount account, BuildTools tools) throws IOException {
    String subject = tools.recipe().label();
    if (account.isRoot()) {
      tools.run(
          BuildStep.COPY, subject, tree, List.of("chown", "-RP", ServerAccount.UNPRIVILEGED, "."));
    }
    List<String> passed = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    for (String suite : SUITES) {
      Path directory = tree.resolve("src/test").resolve(suite);
      Path log = tools.log(suite);
      boolean succeeded =
          tools.succeeds(
              BuildStep.TEST,
              subject,
              BuildTools.program(account.command(Path.of("make"), "check"), directory),
              log);
      String output = Command.read(log);
      List<MatchResult> lines = RESULT.matcher(output).results().toList();
      for (MatchResult line : lines) {
        (isOk(line) ? passed : failed)
            .add(suite + "/" + Objects.requireNonNullElse(line.group(2), line.group(3)));
      }
      keepEvidence(tree, suite, tools.logs());
      if (lines.isEmpty() || (!succeeded && lines.stream().allMatch(RegressionTests::isOk))) {
        throw BuildStep.TEST.failure(subject, output, log);
      }
    }
    return new Results(passed, failed, tools.logs());
  }

  private static boolean isOk(MatchResult line) {
    return "ok".equals(line.group(1)) || "ok".equals(line.group(4));
  }

  /** The tree is deleted afterwards. */
  private static void keepEvidence(Path tree, String suite, Path logs) throws IOException {
    String own = "src/test/" + suite + (suite.equals("isolation") ? "/output_iso/" : "/");
    for (String name :
        List.of(
            own + "regression.diffs",
            own + "log/postmaster.log",
            "tmp_install/log/install.log",
            "tmp_install/log/initdb-template.log")) {
      Path file = tree.resolve(name);
      if (Files.exists(file)) {
        Files.copy(file, logs.resolve(suite + "-" + file.getFileName()));
      }
    }
  }
}
