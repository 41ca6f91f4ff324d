package io.github.planfacts.story.bisect;

import java.util.stream.Collectors;

/** A difference in a measure between a release and the next one that can be had. */
record Change(String measure, Release before, Release after, Difference difference) {
  /**
   * The releases that lie between the two, and could not be tried. Any of them may have it first.
   */
  String untried() {
    return after.skippedSince(before).stream()
        .map(Release::toString)
        .collect(Collectors.joining(" "));
  }
}
