package io.github.planfacts.suite.hooks;

import io.github.planfacts.suite.judging.TestsRun;
import io.github.planfacts.suite.recording.SourceFiles;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes which tests have run, so that a partial run can be told from a whole one. */
final class TestTally {
  private final Set<String> classes = ConcurrentHashMap.newKeySet();
  private final Set<String> planned = ConcurrentHashMap.newKeySet();
  private final Set<String> finished = ConcurrentHashMap.newKeySet();
  private final Set<String> roots = ConcurrentHashMap.newKeySet();
  private volatile boolean isFlawless = true;

  void addClass(Class<?> test) {
    classes.add(test.getName());
    SourceFiles.outputOf(test).ifPresent(root -> roots.add(root.toString()));
  }

  void addPlanned(String id) {
    planned.add(id);
  }

  void addFinished(String id) {
    finished.add(id);
  }

  void addFlaw() {
    isFlawless = false;
  }

  TestsRun soFar() {
    return new TestsRun(
        Set.copyOf(classes),
        Set.copyOf(planned),
        Set.copyOf(finished),
        isFlawless,
        Set.copyOf(roots));
  }
}
