package io.github.planfacts.internal.suitereport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.github.planfacts.internal.recording.Site;
import io.github.planfacts.internal.recording.SourceFiles;
import io.github.planfacts.internal.suite.Observation;
import io.github.planfacts.internal.suite.Problem;
import io.github.planfacts.internal.suite.SuiteResult;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The new findings as SARIF 2.1.0, which code scanning shows on the lines of a pull request. GitHub
 * would show a suppressed result too, so the accepted ones are left out.
 */
final class SarifReport {
  private SarifReport() {}

  static String of(SuiteResult result, Path results) {
    List<Object> rules =
        result.newProblems().stream()
            .map(problem -> problem.first().entry().cause())
            .distinct()
            .sorted()
            .<Object>map(SarifReport::rule)
            .toList();
    List<Object> notes =
        Stream.concat(
                result.doubt().stream(),
                result.newUnjudged().stream()
                    .map(next -> "Not judged: " + Wording.unjudged(next, 500)))
            .<Object>map(note -> Map.of("level", "error", "message", message(note)))
            .toList();
    Map<String, Object> run =
        Map.of(
            "tool",
            Map.of("driver", Map.of("name", "planfacts", "rules", rules)),
            // An upload replaces the last one with this id, so each module needs its own.
            "automationDetails",
            Map.of("id", "planfacts/" + SourceFiles.fromRoot(results.toAbsolutePath()) + "/"),
            "invocations",
            List.of(
                Map.of(
                    "executionSuccessful", notes.isEmpty(), "toolExecutionNotifications", notes)),
            "results",
            result.newProblems().stream().map(SarifReport::result).toList());
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
      write(json, Map.of("version", "2.1.0", "runs", List.of(run)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text + "\n";
  }

  private static Map<String, Object> rule(String cause) {
    return Map.of(
        "id",
        cause,
        "shortDescription",
        message("Wasted work: " + cause),
        "fullDescription",
        message(
            "A statement that the tests ran will do work for nothing in production. The cause is %s."
                .formatted(cause)),
        "help",
        message(
            "The alert says what is wasted, and gives a fix that was tried or a rewrite. Apply it, or record the finding with -Dplanfacts.audit=accept. The manual of planfacts explains %s in docs/%s.md."
                .formatted(cause, cause.equals(Problem.N_PLUS_ONE) ? "audit" : "causes")));
  }

  private static Map<String, Object> result(Problem problem) {
    Observation first = problem.first();
    return Map.of(
        "ruleId",
        first.entry().cause(),
        "level",
        "error",
        "message",
        message(Wording.full(problem, 500)),
        "locations",
        List.of(location(first.site())),
        "relatedLocations",
        problem.usage().sites().stream()
            .filter(site -> !site.equals(first.site()) && !site.path().isEmpty())
            .map(SarifReport::location)
            .distinct()
            .toList(),
        "partialFingerprints",
        Map.of("planfacts/v1", DigestUtils.sha256Hex(first.entry().toString())));
  }

  /** GitHub refuses a result without a file, so one without a line of code gets a made-up name. */
  private static Map<String, Object> location(Site site) {
    String path = site.path().isEmpty() ? "unknown-source" : site.path();
    String uri = URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    return Map.of(
        "physicalLocation",
        Map.of(
            "artifactLocation",
            Map.of("uri", uri),
            "region",
            Map.of("startLine", Math.max(1, site.line()))));
  }

  /** SARIF reads square brackets as a link, and braces as a placeholder. */
  private static Map<String, String> message(String text) {
    return Map.of("text", text.replaceAll("[\\[\\]]", "\\\\$0").replaceAll("[{}]", "$0$0"));
  }

  private static void write(JsonGenerator json, Object value) throws IOException {
    if (value instanceof Map<?, ?> fields) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : new TreeMap<>(fields).entrySet()) {
        json.writeFieldName(field.getKey().toString());
        write(json, field.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof List<?> items) {
      json.writeStartArray();
      for (Object item : items) {
        write(json, item);
      }
      json.writeEndArray();
    } else {
      json.writeObject(value);
    }
  }
}
