package io.github.planfacts.support;

import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.ResultsFolder;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Makes this thread's calls record into a journal, as they do in a {@code @PlanTest}. */
public final class OpenJournal implements AutoCloseable {
  public final Journal journal;

  private final ResultsFolder results;
  private final CurrentTest.Binding binding;

  public OpenJournal(Path folder) {
    results = ResultsFolder.open(folder);
    journal = new Journal(results, "test", Map.of());
    binding = CurrentTest.bind(TestContext.of(journal));
  }

  @Override
  public void close() throws IOException {
    binding.close();
    results.close();
  }
}
