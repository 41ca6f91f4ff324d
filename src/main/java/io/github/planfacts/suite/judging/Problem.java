package io.github.planfacts.suite.judging;

import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * One finding or risk of a suite: all the statements that one fix serves, or one statement without
 * a fix.
 *
 * @param lead the observation whose evidence is shown, and whose fix serves them all
 * @param members all of them, those that are not accepted first
 * @param reason why it was accepted, or an empty string
 */
public record Problem(Observation lead, List<Observation> members, boolean isNew, String reason) {
  public static final String N_PLUS_ONE = "n-plus-one";

  /** The new ones come first, and the worst first among those. */
  static List<Problem> among(List<Observation> observations, Map<Entry, String> accepted) {
    Map<List<Object>, Observation> distinct = new HashMap<>();
    observations.forEach(
        next ->
            distinct.merge(List.of(next.entry(), next.evidence().fix()), next, Observation::plus));
    List<String> fixes =
        distinct.values().stream().map(next -> next.evidence().fix()).distinct().toList();
    Map<String, String> widest = new HashMap<>();
    Map<Object, List<Observation>> groups = new HashMap<>();
    for (Observation next : distinct.values()) {
      String fix = widest.computeIfAbsent(next.evidence().fix(), own -> widest(own, fixes));
      groups
          .computeIfAbsent(fix.isEmpty() ? next.entry() : fix, any -> new ArrayList<>())
          .add(next);
    }
    return groups.values().stream()
        .map(members -> of(members, accepted))
        .sorted(
            Comparator.comparing((Problem problem) -> !problem.isNew)
                .thenComparing(problem -> -problem.weight())
                .thenComparing(problem -> problem.lead.entry()))
        .toList();
  }

  /** The longest of the fixes that make every index of this one, or a wider one. */
  private static String widest(String fix, List<String> fixes) {
    List<FixStatement> indexes =
        FixStatement.in(fix).stream().filter(FixStatement::makesAnIndex).toList();
    return fixes.stream()
        .filter(
            other ->
                !indexes.isEmpty()
                    && other.contains(StringUtils.substringBefore(indexes.get(0).sql(), " (")))
        .filter(
            other ->
                indexes.stream()
                    .allMatch(
                        index ->
                            FixStatement.in(other).stream().anyMatch(wider -> wider.serves(index))))
        .max(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
        .orElse(fix);
  }

  private static Problem of(List<Observation> group, Map<Entry, String> accepted) {
    List<Observation> members =
        group.stream()
            .sorted(
                Comparator.comparing((Observation next) -> accepted.containsKey(next.entry()))
                    .thenComparing(next -> -next.evidence().fix().length())
                    .thenComparing(Observation::site, Site.ORDER)
                    .thenComparing(Observation::entry))
            .toList();
    return new Problem(
        Collections.max(members, Comparator.comparingInt(next -> next.evidence().fix().length())),
        members,
        !accepted.containsKey(members.get(0).entry()),
        members.stream()
            .map(next -> accepted.getOrDefault(next.entry(), ""))
            .filter(reason -> !reason.isEmpty())
            .distinct()
            .collect(Collectors.joining(" ")));
  }

  /** The statement to look at first. If any is new, it is. */
  public Observation first() {
    return members.get(0);
  }

  public String fix() {
    return lead.evidence().fix();
  }

  public Usage usage() {
    return members.stream().map(Observation::usage).reduce(Usage::plus).orElseThrow();
  }

  public String status() {
    return isNew ? "new" : "accepted";
  }

  private double weight() {
    return members.stream().mapToDouble(Observation::weight).max().orElseThrow();
  }
}
