package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Collects what a load skipped and what the server warned of. Each kind of notice is printed once,
 * with a count. Several loads may share it.
 */
public final class LoadNotices {
  private static final int MOST_KINDS = 100;

  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  private final boolean isStrict;

  private record Tally(SourceLine first, long count) {}

  /** A strict load stops at anything that it would have to pass over, and that may matter. */
  public LoadNotices(boolean isStrict) {
    this.isStrict = isStrict;
  }

  public void passedOver(String what, SourceLine location) {
    if (isStrict) {
      throw location.error(
          "a story cannot do without a statement, and planfacts would pass over %s. Take it out, or put it in an \\if block."
              .formatted(what));
    }
    ignored(what, location);
  }

  /** Notes something that has no bearing on what the database holds or does. */
  void ignored(String what, SourceLine location) {
    add("Passed over " + what, location);
  }

  synchronized void add(String notice, SourceLine location) {
    boolean fits = tallies.size() < MOST_KINDS || tallies.containsKey(notice);
    tallies.merge(
        fits ? notice : "More of the like",
        new Tally(location, 1),
        (before, one) -> new Tally(before.first(), before.count() + 1));
  }

  public synchronized void print() {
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
