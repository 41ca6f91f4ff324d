package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects what a load skipped and what the server warned of. Each kind of notice is printed once,
 * with a count.
 */
public final class LoadNotices {
  private static final int MOST_KINDS = 100;

  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  private final boolean isStrict;

  private record Tally(SourceLine first, long count) {
    @Override
    public String toString() {
      return first + (count == 1 ? "" : ", and " + Text.grouped(count - 1) + " more");
    }
  }

  /** A strict load stops at what it would pass over and may matter, and notes only warnings. */
  public LoadNotices(boolean isStrict) {
    this.isStrict = isStrict;
  }

  boolean isStrict() {
    return isStrict;
  }

  public void passedOver(String what, SourceLine location) {
    if (isStrict) {
      throw location.error(
          "a story runs in its own database and as its own user, so planfacts would have to skip this (%s). Take it out."
              .formatted(what));
    }
    ignored(what, location);
  }

  /** Notes something that has no bearing on what the database holds or does. */
  void ignored(String what, SourceLine location) {
    if (!isStrict) {
      add("Passed over " + what, location);
    }
  }

  void add(String notice, SourceLine location) {
    boolean fits = tallies.size() < MOST_KINDS || tallies.containsKey(notice);
    tallies.merge(
        fits ? notice : "More of the like",
        new Tally(location, 1),
        (before, one) -> new Tally(before.first(), before.count() + 1));
  }

  public void print() {
    lines().forEach(Progress::say);
  }

  public List<String> lines() {
    return tallies.entrySet().stream()
        .map(notice -> "%s (%s)".formatted(notice.getKey(), notice.getValue()))
        .toList();
  }
}
