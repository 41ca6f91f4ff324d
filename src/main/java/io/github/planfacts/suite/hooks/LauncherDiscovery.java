package io.github.planfacts.suite.hooks;

import io.github.planfacts.suite.judging.TestsRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Finds tests without running them. */
final class LauncherDiscovery implements TestsRun.Discovery {
  @Override
  public boolean hasTests(String className, List<String> includedTags, List<String> excludedTags) {
    LauncherDiscoveryRequestBuilder request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(className));
    if (!includedTags.isEmpty()) {
      request.filters(TagFilter.includeTags(includedTags));
    }
    if (!excludedTags.isEmpty()) {
      request.filters(TagFilter.excludeTags(excludedTags));
    }
    return discover(request).filter(TestPlan::containsTests).isPresent();
  }

  @Override
  public boolean isWhole(TestsRun run) {
    Set<Path> roots = run.roots().stream().map(Path::of).collect(Collectors.toSet());
    return discover(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(roots)))
        .filter(TestPlan::containsTests)
        .filter(plan -> all(plan).allMatch(next -> run.finished().contains(next.getUniqueId())))
        .isPresent();
  }

  /** All below the engines. */
  static Stream<TestIdentifier> all(TestPlan plan) {
    return plan.getRoots().stream().flatMap(engine -> plan.getDescendants(engine).stream());
  }

  private static Optional<TestPlan> discover(LauncherDiscoveryRequestBuilder request) {
    LauncherConfig.Builder withoutHooks =
        LauncherConfig.builder().enableTestExecutionListenerAutoRegistration(false);
    if (!LauncherWithoutSessions.isNeeded()) {
      withoutHooks.enableLauncherSessionListenerAutoRegistration(false);
    }
    try {
      return Optional.of(LauncherFactory.create(withoutHooks.build()).discover(request.build()));
    } catch (RuntimeException | LinkageError unloadable) {
      return Optional.empty();
    }
  }
}
