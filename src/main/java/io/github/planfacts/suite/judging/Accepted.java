package io.github.planfacts.suite.judging;

import io.github.planfacts.audit.rules.Cause;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What does not fail the build, with the reason of each entry, which may be an empty string.
 *
 * @param firstFormat the entries of format 1, until a run meets the findings that they mean
 */
record Accepted(NavigableMap<Entry, String> entries, NavigableMap<Entry, String> firstFormat) {
  /**
   * Gives each entry of format 1 the outline of its finding. One that fits several might hide a new
   * problem behind an old one, so it stays as it is unless the user is accepting them all. An entry
   * also follows its finding to a more exact cause.
   */
  Accepted migrated(List<Observation> observations, boolean acceptsAll) {
    Accepted next = copy();
    byFirstFormat(observations)
        .forEach(
            (old, meant) -> {
              if (meant.size() == 1 || acceptsAll) {
                String reason = next.firstFormat.remove(old);
                meant.forEach(entry -> next.entries.merge(entry, reason, Accepted::joined));
              }
            });
    Set<Entry> met = observations.stream().map(Observation::entry).collect(Collectors.toSet());
    for (Entry entry : met) {
      formerNames(entry)
          .filter(
              old ->
                  next.entries.containsKey(old)
                      && !met.contains(old)
                      && !next.entries.containsKey(entry))
          .findFirst()
          .ifPresent(old -> next.entries.put(entry, next.entries.remove(old)));
    }
    return next;
  }

  /** The entry under each cause that an earlier release may have named for the same waste. */
  private static Stream<Entry> formerNames(Entry entry) {
    Stream<Cause> causes =
        List.of(Cause.ORDER_BY_LIMIT.label(), Cause.MISSING_INDEX.label()).contains(entry.cause())
            ? Stream.of(Cause.PARTIAL_INDEX_MISMATCH, Cause.UNEXPLAINED)
            : Stream.of(Cause.UNEXPLAINED);
    return causes.map(
        cause -> new Entry(cause.label(), entry.table(), entry.statement(), entry.method()));
  }

  /** Whether an entry that a migration has left fits some findings. */
  boolean isAmbiguous(List<Observation> observations) {
    return !byFirstFormat(observations).isEmpty();
  }

  /**
   * The entries that nothing in this run has met. What was not judged may still have its finding.
   */
  List<Entry> unseen(List<Observation> observations, List<Unjudged> unjudged) {
    Set<Entry> met = new HashSet<>(byFirstFormat(observations).keySet());

    observations.forEach(next -> met.add(next.entry()));
    Set<String> unknown = new HashSet<>();
    for (Unjudged next : unjudged) {
      met.add(next.entry());
      unknown.add(Outline.withoutShapes(next.entry().statement()));
      unknown.add(FirstOutline.of(next.statement()));
    }
    return Stream.concat(entries.keySet().stream(), firstFormat.keySet().stream())
        .filter(
            entry ->
                !met.contains(entry) && !unknown.contains(Outline.withoutShapes(entry.statement())))
        .toList();
  }

  Accepted without(List<Entry> fewer) {
    Accepted next = copy();
    fewer.forEach(next.entries::remove);
    fewer.forEach(next.firstFormat::remove);

    return next;
  }

  /** Two reasons as one. */
  static String joined(String one, String other) {
    return one.equals(other) ? one : (one + " " + other).strip();
  }

  private Accepted copy() {
    return new Accepted(new TreeMap<>(entries), new TreeMap<>(firstFormat));
  }

  /** Each entry of format 1 that fits some findings, with their entries. */
  private Map<Entry, Set<Entry>> byFirstFormat(List<Observation> observations) {
    Map<Entry, Set<Entry>> meant = new HashMap<>();
    if (firstFormat.isEmpty()) {
      return meant;
    }
    for (Observation next : observations) {
      Entry entry = next.entry();
      Entry old =
          new Entry(
              entry.cause(), entry.table(), FirstOutline.of(next.statement()), entry.method());
      Stream.concat(Stream.of(old), formerNames(old))
          .filter(firstFormat::containsKey)
          .findFirst()
          .ifPresent(stored -> meant.computeIfAbsent(stored, any -> new HashSet<>()).add(entry));
    }
    return meant;
  }
}
