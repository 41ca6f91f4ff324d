package io.github.planfacts.internal.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.PlanNode;
import io.qameta.allure.Allure;
import io.qameta.allure.model.Label;
import io.qameta.allure.model.Parameter;
import io.qameta.allure.model.TestResult;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts a test's evidence on its Allure result. The only class that touches Allure, which is
 * optional.
 */
public final class AllureReport {
  // Allure sandboxes HTML attachments, so there are none.
  private static final Map<String, String> TYPES =
      Map.of(".svg", "image/svg+xml", ".csv", "text/csv", ".json", "application/json");

  private AllureReport() {}

  public static void publish(TestRecord test, Journal journal) {
    if (Allure.getLifecycle().getCurrentTestCase().isEmpty()) {
      return; // Allure is on the class path, but its JUnit adapter is not.
    }
    Allure.getLifecycle().updateTestCase(result -> describe(result, test));
    journal.files().forEach(AllureReport::attach);
    for (Journal.PlanFiles plan : journal.plans()) {
      Allure.step(
          headline(plan),
          () -> {
            Allure.addAttachment("SQL", plan.origin().statement());
            attach("EXPLAIN", plan.text());
            attach("EXPLAIN as JSON", plan.json());
          });
    }
  }

  private static void describe(TestResult result, TestRecord test) {
    // Without the server in it, a pass on one version would hide a failure on another.
    String identity = result.getHistoryId() + test.server();
    result.setHistoryId(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
    List<Parameter> parameters = new ArrayList<>(result.getParameters());
    parameters.add(new Parameter().setName("server").setValue(test.server()));
    result.setParameters(parameters);

    String[] story = test.story().split("\\.", 2);
    List<Label> labels = new ArrayList<>(result.getLabels());
    labels.removeIf(label -> List.of("suite", "host", "thread").contains(label.getName()));
    labels.add(new Label().setName("parentSuite").setValue(story[0]));
    if (story.length > 1) {
      labels.add(new Label().setName("suite").setValue(story[1]));
    }
    result.setLabels(labels);
    result.setDescriptionHtml(description(test));
  }

  private static String description(TestRecord test) {
    String source = test.source().isEmpty() ? "" : "Source: " + test.source();
    String paragraphs =
        Stream.of(List.of(test.claim()), test.notes(), List.of(source))
            .flatMap(List::stream)
            .filter(text -> !text.isEmpty())
            .map(text -> "<p>" + Markup.escape(text) + "</p>")
            .collect(Collectors.joining());
    if (test.facts().isEmpty()) {
      return paragraphs;
    }
    return test.facts().stream()
        .map(
            fact ->
                row(
                    "td",
                    fact.name(),
                    fact.published(),
                    fact.measured() + " " + fact.unit(),
                    fact.verdictWord(),
                    fact.detail()))
        .collect(
            Collectors.joining(
                "",
                paragraphs + "<table>" + row("th", "fact", "published", "measured", "verdict", ""),
                "</table>"));
  }

  private static String row(String tag, String... cells) {
    return Stream.of(cells)
        .map(
            cell ->
                "<%s align='left' style='padding:2px 12px 2px 0'>%s</%s>"
                    .formatted(tag, Markup.escape(cell), tag))
        .collect(Collectors.joining("", "<tr>", "</tr>"));
  }

  private static String headline(Journal.PlanFiles files) {
    PlanNode scan = PlanText.firstScan(files.plan()).orElse(files.plan().root());
    String buffers =
        files.plan().buffers().stream()
            .mapToObj(count -> ", " + Text.grouped(count) + " buffers")
            .collect(Collectors.joining());
    return Fact.name(files.origin().name(), scan + buffers);
  }

  private static void attach(String name, Path file) {
    String extension = file.toString().substring(file.toString().lastIndexOf('.'));
    try (InputStream content = Files.newInputStream(file)) {
      Allure.addAttachment(name, TYPES.getOrDefault(extension, "text/plain"), content, extension);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
