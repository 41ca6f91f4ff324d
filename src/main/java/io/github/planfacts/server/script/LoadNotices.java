package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Collects what a load skipped and what the server warned of. Each kind of notice is printed once,
 * with a count.
 */
public final class LoadNotices {
  private static final int MOST_KINDS = 100;

  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  private record Tally(SourceLine first, long count) {}

  public void passedOver(String what, SourceLine location) {
    add("Passed over " + what, location);
  }

  void add(String notice, SourceLine location) {
    boolean fits = tallies.size() < MOST_KINDS || tallies.containsKey(notice);
    tallies.merge(
        fits ? notice : "More of the like",
        new Tally(location, 1),
        (before, one) -> new Tally(before.first(), before.count() + 1));
  }

  void print() {
    tallies.forEach(
        (notice, tally) ->
            Progress.say(
                "%s (%s%s)"
                    .formatted(
                        notice,
                        tally.first(),
                        tally.count() == 1
                            ? ""
                            : ", and " + Text.grouped(tally.count() - 1) + " more")));
  }
}
