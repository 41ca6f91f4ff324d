package io.github.planfacts.story.bisect;

import io.github.planfacts.story.format.StoryFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Searches each branch for the releases that change a measure, and then the steps from one branch
 * to the next.
 */
public final class Bisection {
  /** These runs of each side tell whether a difference is worth a search. */
  private static final int RUNS_TO_SEARCH = 3;

  /**
   * A plan that falls like a coin, as ANALYZE's sample can make it, comes out one way this often on
   * one release and the other way on the next in one pair of 500,000.
   */
  static final int RUNS_TO_REPORT = 10;

  private final Runs runs;
  private final List<Release> releases;
  private final boolean triesEvery;
  private final List<Change> changes = new ArrayList<>();

  /**
   * Prepares the search. Nothing runs yet.
   *
   * @param triesEvery whether to try every release, which also finds a change that is undone within
   *     its branch
   */
  public Bisection(StoryFile script, List<Release> releases, boolean triesEvery) {
    this(new Runs(script), releases, triesEvery);
  }

  private Bisection(Runs runs, List<Release> releases, boolean triesEvery) {
    this.runs = runs;
    this.releases = releases.stream().sorted().toList();
    this.triesEvery = triesEvery;
  }

  public BisectionReport search() {

    runs.require(triesEvery ? releases : ends(), 1);
    while (!runs.tried().containsAll(ends())) {
      runs.require(ends(), 1);
    }
    List<List<Release>> branches = branches();
    branches.forEach(this::search);
    List<List<Release>> tried =
        branches().stream()
            .map(branch -> branch.stream().filter(runs.tried()::contains).toList())
            .filter(branch -> !branch.isEmpty())
            .toList();
    for (int at = 1; at < tried.size(); at++) {
      List<Release> older = tried.get(at - 1);
      List<Release> newer = tried.get(at);
      Bisection inOneLocale =
          new Bisection(runs.inLocaleOf(last(older), newer.get(0)), releases, triesEvery);
      inOneLocale.step(older, List.of(newer.get(0), last(newer)));
      changes.addAll(inOneLocale.changes);
    }
    changes.sort(
        Comparator.comparing((Change change) -> runs.measures().indexOf(change.measure()))
            .thenComparing(Change::after));
    return new BisectionReport(runs, releases, changes);
  }

  private List<List<Release>> branches() {
    return List.copyOf(
        releases.stream()
            .filter(runs::isAvailable)
            .collect(Collectors.groupingBy(Release::major, TreeMap::new, Collectors.toList()))
            .values());
  }

  private List<Release> ends() {
    return branches().stream().flatMap(branch -> Stream.of(branch.get(0), last(branch))).toList();
  }

  private void search(List<Release> branch) {
    if (triesEvery) {
      for (int at = 1; at < branch.size(); at++) {
        report(branch.get(at - 1), branch.get(at), runs.measures());
      }
    } else {
      halve(branch, differing(branch.get(0), last(branch), runs.measures(), RUNS_TO_SEARCH));
    }
  }

  private void halve(List<Release> range, List<String> measures) {
    List<String> differing = differing(range.get(0), last(range), measures, 1);
    if (differing.isEmpty()) {
      return;
    }
    if (range.size() == 2) {
      report(range.get(0), range.get(1), differing);
      return;
    }
    int middle = range.size() / 2;
    runs.require(List.of(range.get(middle)), 1);
    if (runs.isAvailable(range.get(middle))) {
      halve(range.subList(0, middle + 1), differing);
      halve(range.subList(middle, range.size()), differing);
    } else {
      halve(
          range.stream().filter(release -> !release.equals(range.get(middle))).toList(), differing);
    }
  }

  /**
   * A branch starts before the older one ends, so a fix that is back-patched to both makes the new
   * one's first release differ from the old one's last. That is no change of the major version. One
   * is what the old branch never had, or what the new one never gets back.
   */
  private void step(List<Release> older, List<Release> newer) {
    runs.require(newer, 1);
    Release before = last(older);
    Release after = newer.get(0);
    report(
        before,
        after,
        runs.measures().stream()
            .filter(
                measure ->
                    older.stream().allMatch(old -> difference(old, after, measure).isPresent())
                        || newer.stream()
                            .allMatch(now -> difference(before, now, measure).isPresent()))
            .toList());
  }

  private void report(Release before, Release after, List<String> measures) {
    for (String measure : differing(before, after, measures, RUNS_TO_REPORT)) {
      changes.add(
          new Change(measure, before, after, difference(before, after, measure).orElseThrow()));
    }
  }

  /** Those of the measures that still differ when the script has run this often on both sides. */
  private List<String> differing(Release before, Release after, List<String> measures, int count) {
    Supplier<List<String>> differing =
        () ->
            measures.stream()
                .filter(measure -> difference(before, after, measure).isPresent())
                .toList();
    if (!differing.get().isEmpty()) {
      runs.require(List.of(before, after), count);
    }
    return runs.isAvailable(before) && runs.isAvailable(after) ? differing.get() : List.of();
  }

  private Optional<Difference> difference(Release before, Release after, String measure) {
    return Difference.between(runs.of(before, measure), runs.of(after, measure));
  }

  private static Release last(List<Release> branch) {
    return branch.get(branch.size() - 1);
  }
}
