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
import org.apache.commons.io.function.Uncheck;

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
    Allure.getLifecycle().updateTestCase(result -> describe(result, test, charts(journal)));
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

  private static void describe(TestResult result, TestRecord test, List<byte[]> charts) {
    // Without the server in it, a pass on one version would hide a failure on another.
    String identity = result.getHistoryId() + test.server();
    result.setHistoryId(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
    List<Parameter> parameters = new ArrayList<>(result.getParameters());
    parameters.add(new Parameter().setName("server").setValue(test.server()));
    result.setParameters(parameters);

    String[] story = test.story().split("\\.", 2);
    List<Label> labels = new ArrayList<>(result.getLabels());
    labels.removeIf(label -> List.of("suite", "host", "thread").contains(label.getName()));
    labels.add(new Label().setName("parentSuite").setValue(test.subject()));
    if (story.length > 1) {
      labels.add(new Label().setName("suite").setValue(story[1]));
    }
    // Behaviors then has the same tests by server.
    if (labels.stream().noneMatch(label -> List.of("epic", "feature").contains(label.getName()))) {
      labels.add(new Label().setName("epic").setValue(test.server()));
      labels.add(new Label().setName("feature").setValue(test.subject()));
    }
    result.setLabels(labels);
    result.setDescriptionHtml(Description.html(test, charts));
  }

  private static List<byte[]> charts(Journal journal) {
    return journal.files().values().stream()
        .filter(file -> file.toString().endsWith(".svg"))
        .map(file -> Uncheck.apply(Files::readAllBytes, file))
        .toList();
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
