package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.story.StoryResult;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What a command makes of a story's result. */
final class Ending {
  private Ending() {}

  static void printFailures(StoryResult result) {
    errors(result).forEach(error -> System.out.println(describe(error).indent(2)));
  }

  static Stream<Throwable> errors(StoryResult result) {
    return result.failure().stream().flatMap(Ending::parts);
  }

  private static Stream<Throwable> parts(Throwable joined) {
    return TestSignals.parts(joined).stream()
        .flatMap(part -> part.equals(joined) ? Stream.of(part) : parts(part))
        .distinct();
  }

  private static String describe(Throwable error) {
    boolean isForeseen =
        error instanceof SetupException
            || error instanceof AssertionError
            || TestSignals.isSkip(error);
    return isForeseen ? String.valueOf(error.getMessage()) : ExceptionUtils.getStackTrace(error);
  }

  /** This is empty for a story that was skipped. */
  static Optional<Exit> exitOf(StoryResult result) {
    if (result.test().outcome().verdict() == Verdict.SKIPPED) {
      return Optional.empty();
    }
    return Optional.of(
        result
            .failure()
            .filter(error -> !TestSignals.isSkip(error))
            .map(error -> error instanceof AssertionError ? Exit.BROKEN : Exit.WRONG)
            .orElse(Exit.FINE));
  }
}
