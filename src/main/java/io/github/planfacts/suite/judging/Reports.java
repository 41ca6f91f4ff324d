package io.github.planfacts.suite.judging;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Puts a result into words and files. */
public interface Reports {
  /** What makes each file, by its name. */
  Map<String, Function<SuiteResult, String>> files();

  /** A few lines, the worst first. */
  String console(SuiteResult result);

  /** One line, for a run in which another JVM may follow. */
  String progress(SuiteResult result);

  /** The message of a failed check. */
  String failure(List<Problem> problems, List<Unjudged> unjudged);
}
