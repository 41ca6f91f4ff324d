package io.github.planfacts.suite.recording;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * The first few values at each place of a statement, as hashes. Each place has a limit of its own,
 * so that a thousand ids do not crowd out a second status. The places that have stayed below it
 * also count as one, since two known values may be new together.
 */
final class SeenValues {
  private static final int MOST_AT_A_PLACE = 8;
  private static final int MOST_IN_ALL = 160;
  private static final int MOST_COMBINATIONS = 32;
  private static final int COMBINATION = -1;

  /** The place is in the upper half, and the hash in the lower. */
  private long[] seen = new long[0];

  private final Set<Integer> recent = new HashSet<>(0);

  /** Returns whether they have not come together of late. That remembers more, and less exactly. */
  boolean addRecent(int[] values) {
    if (recent.size() >= MOST_IN_ALL) {
      recent.clear();
    }
    return recent.add(Arrays.hashCode(values));
  }

  /** Returns whether any of them is new at its place, or their combination is. */
  boolean add(int[] values) {
    int before = seen.length;
    int combination = 0;
    for (int place = 0; place < values.length && seen.length < MOST_IN_ALL; place++) {
      if (add(place, values[place], MOST_AT_A_PLACE)) {
        combination = 31 * combination + values[place];
      }
    }
    add(COMBINATION, combination, MOST_COMBINATIONS);
    return seen.length > before;
  }

  /** Returns whether the place had room. */
  private boolean add(int place, int hash, int most) {
    long value = (long) place << Integer.SIZE | Integer.toUnsignedLong(hash);
    int atThePlace = 0;
    boolean isKnown = false;
    for (long known : seen) {
      isKnown |= known == value;
      atThePlace += known >> Integer.SIZE == place ? 1 : 0;
    }
    if (!isKnown && atThePlace < most) {
      seen = Arrays.copyOf(seen, seen.length + 1);
      seen[seen.length - 1] = value;
    }
    return atThePlace < most;
  }
}
