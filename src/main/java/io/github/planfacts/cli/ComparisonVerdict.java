package io.github.planfacts.cli;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.story.StoryResult;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a comparison of builds ended, in a few sentences. */
final class ComparisonVerdict {
  static final String LIMITS =
      "A run fails on another result or plan, more buffers or temporary blocks, over 2% more instructions, or over 25% more time. For pgbench, that is the time for each transaction at its throughput.";

  private ComparisonVerdict() {}

  static String of(StoryResult result) {
    List<Fact> facts = result.test().facts();
    boolean isWhole =
        Ending.errors(result)
            .allMatch(error -> error instanceof AssertionError || TestSignals.isSkip(error));
    String broken =
        listed("The candidate fails on", facts, fact -> fact.verdict() == Verdict.BROKEN);
    String open = listed("Noise left open", facts, fact -> fact.verdict() == Verdict.INCONCLUSIVE);
    boolean passes = isWhole && broken.isEmpty() && open.isEmpty();
    return Stream.of(
            isWhole ? "" : "An error ended the comparison early.",
            passes ? "The candidate passes." : broken,
            open,
            broken.isEmpty()
                ? listed(
                    "It is slower, though within the limits or where there is none, in",
                    facts,
                    fact -> fact.name().endsWith(": reading") && fact.measured().equals("slower"))
                : "",
            listed("Not judged:", facts, fact -> fact.verdict() == Verdict.SKIPPED),
            result.test().notes().stream().anyMatch(note -> note.startsWith("Warning"))
                ? "The table has a warning."
                : "")
        .filter(sentence -> !sentence.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private static String listed(String start, List<Fact> facts, Predicate<Fact> which) {
    List<String> names =
        facts.stream()
            .filter(which)
            .map(
                fact ->
                    fact.name()
                        .replaceFirst(": reading$", "")
                        .replace("candidate against baseline: speed-up", "time")
                        .replace("candidate's ", ""))
            .distinct()
            .toList();
    return names.isEmpty() ? "" : start + " " + Text.brief(String.join("; ", names), 600) + ".";
  }
}
