package io.github.planfacts.report.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.report.judgement.Fact;
import io.qameta.allure.Allure;
import io.qameta.allure.listener.TestLifecycleListener;
import io.qameta.allure.model.Label;
import io.qameta.allure.model.Parameter;
import io.qameta.allure.model.Status;
import io.qameta.allure.model.StatusDetails;
import io.qameta.allure.model.TestResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** Adds a test's evidence to its Allure result. Allure is optional, so no other class uses it. */
public final class AllureReport implements TestLifecycleListener {
  private static final String BROKEN_CLAIM = "planfactsBrokenClaim";
  private static final String NO_CLAIM = "planfactsNoClaim";
  private static final String CLAIM = "planfactsClaim";

  // Allure sandboxes HTML attachments, so there are none.
  private static final Map<String, String> TYPES =
      Map.of(".svg", "image/svg+xml", ".csv", "text/csv", ".json", "application/json");

  /** Allure calls this constructor when it loads the class as a service. */
  public AllureReport() {}

  /**
   * Marks a test with a broken claim as failed in the report, even though JUnit passes it under
   * {@code planfacts.guards=report}, or another exception wraps or precedes the claim's.
   */
  @Override
  public void beforeTestWrite(TestResult result) {
    for (Label label : result.getLabels()) {
      if (BROKEN_CLAIM.equals(label.getName()) && result.getStatus() != Status.FAILED) {
        StatusDetails details =
            Objects.requireNonNullElseGet(result.getStatusDetails(), StatusDetails::new);
        result.setStatus(Status.FAILED).setStatusDetails(details.setMessage(label.getValue()));
      }
    }
  }

  public static void add(TestRecord test, Journal journal) {
    if (Allure.getLifecycle().getCurrentTestCase().isEmpty()) {
      return; // Allure is on the class path, but its JUnit adapter is not.
    }
    Allure.getLifecycle().updateTestCase(result -> describe(result, test, journal));
    journal.files().forEach(AllureReport::attach);
    journal.drawings().changeFiles().forEach(file -> attach(file.toFile().getName(), file));
    for (Journal.PlanFiles plan : journal.plans()) {
      Allure.step(
          headline(plan),
          () -> {
            // The step only lists a plan, so its own duration would say nothing of the statement.
            Allure.getLifecycle().updateStep(step -> step.setStart(null));
            Allure.addAttachment("SQL", plan.origin().statement());
            Allure.addAttachment(
                "Drawing", "image/svg+xml", journal.drawings().svgOf(plan.plan()), ".svg");
            attach("EXPLAIN", plan.text());
            attach("EXPLAIN as JSON", plan.json());
          });
    }
  }

  private static void describe(TestResult result, TestRecord test, Journal journal) {
    // Allure merges results with the same history id, so without the server and settings in it, a
    // pass on one version or under other settings would hide a failure.
    String settings = test.settings();
    String identity = result.getHistoryId() + test.story() + test.server() + settings;
    result.setHistoryId(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
    List<Parameter> parameters = new ArrayList<>(result.getParameters());
    parameters.add(new Parameter().setName("server").setValue(test.server()));
    if (!settings.isEmpty()) {
      parameters.add(new Parameter().setName("settings").setValue(settings));
    }
    result.setParameters(parameters);

    if (test.isOfFile()) {
      // Allure puts the name of the empty method first.
      result.setName(
          result.getName().substring(Math.max(0, result.getName().indexOf(test.outcome().name()))));
    }
    List<Label> labels = new ArrayList<>(result.getLabels());
    labels.removeIf(label -> List.of("suite", "host", "thread").contains(label.getName()));
    labels.add(new Label().setName("parentSuite").setValue(test.subject()));
    labels.add(new Label().setName(CLAIM).setValue(test.claim()));
    test.suite().ifPresent(suite -> labels.add(new Label().setName("suite").setValue(suite)));
    // These labels make Allure's Behaviors tab group the tests by server.
    if (labels.stream().noneMatch(label -> List.of("epic", "feature").contains(label.getName()))) {
      labels.add(new Label().setName("epic").setValue(test.server()));
      labels.add(new Label().setName("feature").setValue(test.subject()));
    }
    if (test.outcome().verdict() == Verdict.BROKEN) {
      labels.add(new Label().setName(BROKEN_CLAIM).setValue(test.outcome().detail()));
    }
    if (test.outcome().verdict() == Verdict.REPORTED) {
      labels.add(new Label().setName(NO_CLAIM).setValue(test.outcome().detail()));
    }
    result.setLabels(labels);
    PlanSection plans = PlanSection.of(test.outcome(), journal, test.answer().plans());
    result.setDescriptionHtml(ReportPage.html(test, journal.exhibits(), charts(journal), plans));
  }

  private static Map<String, byte[]> charts(Journal journal) {
    Map<String, byte[]> charts = new LinkedHashMap<>();
    for (Map.Entry<String, Path> file : journal.files().entrySet()) {
      if (file.getKey().endsWith(".svg")) {
        charts.put(file.getKey(), Uncheck.apply(Files::readAllBytes, file.getValue()));
      }
    }
    return charts;
  }

  private static String headline(Journal.PlanFiles files) {
    PlanNode scan = files.plan().mainNode();
    String buffers =
        files.plan().buffers().stream()
            .mapToObj(count -> ", " + Text.counted(count, "buffer"))
            .collect(Collectors.joining());
    return Fact.name(files.origin().name(), scan + buffers);
  }

  private static void attach(String name, Path file) {
    String extension = file.toString().substring(file.toString().lastIndexOf('.'));
    byte[] content = Uncheck.apply(Files::readAllBytes, file);
    Allure.getLifecycle()
        .addAttachment(name, TYPES.getOrDefault(extension, "text/plain"), extension, content);
  }
}
