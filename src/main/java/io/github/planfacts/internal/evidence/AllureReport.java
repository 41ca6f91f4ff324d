package io.github.planfacts.internal.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.Verdict;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.PlanNode;
import io.qameta.allure.Allure;
import io.qameta.allure.listener.TestLifecycleListener;
import io.qameta.allure.model.Label;
import io.qameta.allure.model.Parameter;
import io.qameta.allure.model.Status;
import io.qameta.allure.model.StatusDetails;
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
public final class AllureReport implements TestLifecycleListener {
  private static final String FALSE_CLAIM = "planfactsFalseClaim";

  // Allure sandboxes HTML attachments, so there are none.
  private static final Map<String, String> TYPES =
      Map.of(".svg", "image/svg+xml", ".csv", "text/csv", ".json", "application/json");

  /** For Allure, which finds this class as a service. */
  public AllureReport() {}

  /** Under {@code planfacts.guards=report} JUnit passes a false claim; the report must not. */
  @Override
  public void beforeTestWrite(TestResult result) {
    if (result.getStatus() == Status.PASSED || result.getStatus() == Status.SKIPPED) {
      result.getLabels().stream()
          .filter(label -> FALSE_CLAIM.equals(label.getName()))
          .findFirst()
          .ifPresent(
              label ->
                  result
                      .setStatus(Status.FAILED)
                      .setStatusDetails(new StatusDetails().setMessage(label.getValue())));
    }
  }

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
    // Otherwise a pass on one version, or under other settings, would hide a failure.
    String settings = Config.experiment();
    String identity = result.getHistoryId() + test.server() + settings;
    result.setHistoryId(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
    List<Parameter> parameters = new ArrayList<>(result.getParameters());
    parameters.add(new Parameter().setName("server").setValue(test.server()));
    if (!settings.isEmpty()) {
      parameters.add(new Parameter().setName("settings").setValue(settings));
    }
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
    if (test.outcome().verdict() == Verdict.BROKEN) {
      labels.add(new Label().setName(FALSE_CLAIM).setValue(test.outcome().detail()));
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
