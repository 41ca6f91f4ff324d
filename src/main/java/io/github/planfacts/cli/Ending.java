package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.story.StoryResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What a command makes of a story's result. */
final class Ending {
  private static final int DRAWINGS_NAMED = 5;

  private Ending() {}

  static void printFailures(StoryResult result) {
    errors(result).forEach(error -> System.out.println(describe(error).indent(2)));
  }

  /** Names the first few drawings of plans that differ, and the folders of the others. */
  static void sayChanges(List<Path> files) {
    List<Path> drawings = files.stream().filter(file -> file.toString().endsWith(".svg")).toList();
    drawings.stream()
        .limit(DRAWINGS_NAMED)
        .forEach(file -> Progress.say("Plans that differ, side by side: " + file));
    drawings.stream()
        .skip(DRAWINGS_NAMED)
        .map(Path::getParent)
        .distinct()
        .forEach(folder -> Progress.say("More plans that differ: " + folder));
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
