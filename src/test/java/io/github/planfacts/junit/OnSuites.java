package io.github.planfacts.junit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.github.planfacts.support.Given;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** For tests that run a small suite, and look at what it leaves. */
abstract class OnSuites {
  @TempDir Path results;

  Events run(Class<?> suite, Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(Map.of("planfacts.server", "embedded"));
    settings.put("planfacts.results", results.toString());
    settings.putAll(more);
    return Given.settings(
        settings,
        () ->
            EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(suite))
                .execute()
                .allEvents());
  }

  static List<String> failures(Events events) {
    return events.failed().stream()
        .map(event -> event.getRequiredPayload(TestExecutionResult.class))
        .map(result -> result.getThrowable().orElseThrow().getMessage())
        .toList();
  }
}
