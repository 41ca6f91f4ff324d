package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a load did otherwise than its files said: a line for each kind, however often it came. */
public final class Remarks {
  private static final int MOST_KINDS = 100;

  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  private record Tally(Place first, long count) {}

  public void passedOver(String what, Place place) {
    add("Passed over " + what, place);
  }

  void add(String remark, Place place) {
    boolean fits = tallies.size() < MOST_KINDS || tallies.containsKey(remark);
    tallies.merge(
        fits ? remark : "More of the like",
        new Tally(place, 1),
        (before, one) -> new Tally(before.first(), before.count() + 1));
  }

  void print() {
    tallies.forEach(
        (remark, tally) ->
            Progress.say(
                "%s (%s%s)"
                    .formatted(
                        remark,
                        tally.first(),
                        tally.count() == 1
                            ? ""
                            : ", and " + Text.grouped(tally.count() - 1) + " more")));
  }
}
