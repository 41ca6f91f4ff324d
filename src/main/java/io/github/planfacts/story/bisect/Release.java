package io.github.planfacts.story.bisect;

import io.github.planfacts.base.config.Versions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A release of PostgreSQL, such as 16.9. */
public record Release(int major, int minor) implements Comparable<Release> {
  private static final Comparator<Release> ORDER =
      Comparator.comparingInt(Release::major).thenComparingInt(Release::minor);

  /** Reads a release. A major version alone gets this minor one. */
  public static Release of(String version, int minor) {
    Versions.exact(version);
    return parse(version, minor);
  }

  /** The same for any release, such as a published one that is too old to run. */
  public static Release parse(String version, int minor) {
    String[] parts = version.split("\\.", -1);
    return new Release(
        Integer.parseInt(parts[0]), parts.length > 1 ? Integer.parseInt(parts[1]) : minor);
  }

  /** The releases that PostgreSQL made after an earlier one and before this, on this branch. */
  List<Release> skippedSince(Release earlier) {
    return IntStream.range(earlier.major == major ? earlier.minor + 1 : 0, minor)
        .mapToObj(between -> new Release(major, between))
        .toList();
  }

  @Override
  public int compareTo(Release other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
