package io.github.planfacts.suite.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.github.planfacts.suite.judging.Observation;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.SourceFiles;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * The new findings as SARIF 2.1.0, which code scanning shows on the lines of a pull request. GitHub
 * would show a suppressed result too, so the accepted ones are left out.
 */
final class SarifReport {
  // The components have the names that the standard gives them.
  record Log(String version, List<Run> runs) {}

  record Run(
      Tool tool,
      Automation automationDetails,
      List<Invocation> invocations,
      List<Result> results) {}

  record Tool(Driver driver) {}

  record Driver(String name, List<Rule> rules) {}

  record Rule(String id, Message shortDescription, Message fullDescription, Message help) {}

  record Automation(String id) {}

  record Invocation(boolean executionSuccessful, List<Notification> toolExecutionNotifications) {}

  record Notification(String level, Message message) {}

  record Result(
      String ruleId,
      String level,
      Message message,
      List<Location> locations,
      List<Location> relatedLocations,
      Map<String, String> partialFingerprints) {}

  record Location(PhysicalLocation physicalLocation) {}

  record PhysicalLocation(Artifact artifactLocation, Region region) {}

  record Artifact(String uri) {}

  record Region(int startLine) {}

  record Message(String text) {}

  private SarifReport() {}

  static String of(SuiteResult result, Path results) {
    List<Rule> rules =
        result.newProblems().stream()
            .map(problem -> problem.first().entry().cause())
            .distinct()
            .sorted()
            .map(SarifReport::rule)
            .toList();
    List<Notification> notes =
        Stream.concat(
                result.doubt().stream(),
                result.newUnjudged().stream()
                    .map(next -> "Not judged: " + Wording.unjudged(next, 500)))
            .map(note -> new Notification("error", message(note)))
            .toList();
    Run run =
        new Run(
            new Tool(new Driver("planfacts", rules)),
            // An upload replaces the last one with this id, so each module needs its own.
            new Automation("planfacts/" + SourceFiles.fromRoot(results.toAbsolutePath()) + "/"),
            List.of(new Invocation(notes.isEmpty(), notes)),
            result.newProblems().stream().map(SarifReport::result).toList());
    JSON pretty = JSON.std.with(JSON.Feature.PRETTY_PRINT_OUTPUT);
    return Uncheck.apply(pretty::asString, new Log("2.1.0", List.of(run))) + "\n";
  }

  private static Rule rule(String cause) {
    return new Rule(
        cause,
        message("Wasted work: " + cause),
        message(
            "A statement that the tests ran will do work for nothing in production. The cause is %s."
                .formatted(cause)),
        message(
            "The alert says what is wasted, and gives a fix that was tried or a rewrite. Apply it, or record the finding with -Dplanfacts.audit=accept. The manual of planfacts explains %s in docs/reference.md, under Causes."
                .formatted(cause)));
  }

  private static Result result(Problem problem) {
    Observation first = problem.first();
    return new Result(
        first.entry().cause(),
        "error",
        message(Wording.full(problem, 500)),
        List.of(location(first.site())),
        problem.usage().sites().stream()
            .filter(site -> !site.equals(first.site()) && !site.path().isEmpty())
            .map(SarifReport::location)
            .distinct()
            .toList(),
        Map.of("planfacts/v1", DigestUtils.sha256Hex(first.entry().toString())));
  }

  /** GitHub refuses a result without a file, so one without a line of code gets a made-up name. */
  private static Location location(Site site) {
    String path = site.path().isEmpty() ? "unknown-source" : site.path();
    String uri = URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    return new Location(
        new PhysicalLocation(new Artifact(uri), new Region(Math.max(1, site.line()))));
  }

  /** SARIF reads square brackets as a link, and braces as a placeholder. */
  private static Message message(String text) {
    return new Message(text.replaceAll("[\\[\\]]", "\\\\$0").replaceAll("[{}]", "$0$0"));
  }
}
