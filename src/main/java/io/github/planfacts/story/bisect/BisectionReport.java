package io.github.planfacts.story.bisect;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.report.chart.PlanDrawing;
import io.github.planfacts.report.evidence.Outcome;
import io.github.planfacts.story.format.StoryFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** What a bisection found, as text to paste and as CSV. */
public final class BisectionReport {
  /** The format of the CSV. Raise it when a column or its meaning changes. */
  public static final String FORMAT = "1";

  private final Runs runs;
  private final List<Release> releases;
  private final List<Change> changes;

  BisectionReport(Runs runs, List<Release> releases, List<Change> changes) {
    this.runs = runs;
    this.releases = releases;
    this.changes = changes;
  }

  /** Why a whole branch, or all releases but one, could not be tried. */
  public Optional<RuntimeException> missingServer() {
    boolean isWhole =
        runs.tried().size() > 1
            && releases.stream()
                .allMatch(
                    wanted ->
                        runs.tried().stream().anyMatch(tried -> tried.major() == wanted.major()));
    return isWhole ? Optional.empty() : runs.unavailable().values().stream().findFirst();
  }

  /** Fails if the script has an error on every release, or no measure that two of them took. */
  public void requireComparison(StoryFile script) {
    if (runs.scriptErrors().keySet().containsAll(runs.tried())
        || runs.measures().stream()
            .noneMatch(
                measure ->
                    runs.tried().stream()
                            .filter(release -> !runs.of(release, measure).isEmpty())
                            .count()
                        > 1)) {
      SortedMap<Release, SetupException> errors = runs.scriptErrors();
      throw errors.isEmpty()
          ? nothingToCompare(script)
          : new SetupException(
              "On "
                  + errors.lastKey()
                  + ": "
                  + Objects.requireNonNull(errors.get(errors.lastKey())).getMessage());
    }
  }

  public static SetupException nothingToCompare(StoryFile script) {
    return script.error(
        "There is no plan to compare. Write EXPLAIN before a statement, or put '--@ measure NAME' above it.");
  }

  public String csv() {
    return Csv.row("measure", "before", "after", "what", "detail", "untried_between")
        + changes.stream()
            .map(
                change ->
                    Csv.row(
                        change.measure(),
                        change.before(),
                        change.after(),
                        change.difference().what(),
                        change.difference().detail(),
                        change.untried()))
            .collect(Collectors.joining());
  }

  /** The plans before and after each change. */
  public List<PlanDrawing> drawings() {
    return changes.stream().map(Change::drawing).toList();
  }

  public String text() {
    List<String> paragraphs = new ArrayList<>();
    for (String measure : runs.measures()) {
      List<Change> own =
          changes.stream().filter(change -> change.measure().equals(measure)).toList();
      own.forEach(change -> paragraphs.add(describe(change)));
      List<Release> unsteady =
          runs.tried().stream()
              .filter(
                  release ->
                      runs.of(release, measure).stream().map(Reading::plan).distinct().count() > 1)
              .toList();
      if (!unsteady.isEmpty()) {
        paragraphs.add(
            "%s: the plan varies from run to run on %s, which is no change of PostgreSQL's and may hide one. ANALYZE samples tables of over 30,000 rows at random; raise default_statistics_target until it reads them all, and do without random()."
                .formatted(measure, listed(unsteady)));
      } else if (own.isEmpty()) {
        paragraphs.add(measure + ": no change.");
      }
    }
    addErrors(
        paragraphs,
        "The script stops early on %s, so later plans were not compared there: %s",
        runs.scriptErrors());
    addErrors(paragraphs, "%s could not be tried: %s", runs.unavailable());
    Map<String, List<Release>> byNotice = new LinkedHashMap<>();
    runs.tried()
        .forEach(
            release ->
                runs.notices(release)
                    .forEach(
                        notice ->
                            byNotice
                                .computeIfAbsent(notice, first -> new ArrayList<>())
                                .add(release)));
    paragraphs.add(
        byNotice.entrySet().stream()
            .map(
                notice ->
                    notice.getKey()
                        + (notice.getValue().equals(runs.tried())
                            ? ""
                            : " on " + listed(notice.getValue()))
                        + ".")
            .collect(Collectors.joining("\n")));
    paragraphs.add(
        "Tried "
            + listed(runs.tried())
            + "."
            + (changes.isEmpty()
                ? ""
                : " Each change showed in all of %s runs on both sides."
                    .formatted(Bisection.RUNS_TO_REPORT))
            + (runs.tried().size() + runs.unavailable().size() < releases.size()
                ? " A change that was undone between two of these is seen only with --every."
                : ""));
    return Passwords.masked(String.join("\n\n", paragraphs)) + "\n";
  }

  private String describe(Change change) {
    Difference difference = change.difference();
    String gap =
        change.untried().isEmpty()
            ? ""
            : "\nThe two are not neighbours. There are no binaries of %s, where it may have come first."
                .formatted(change.untried().replace(" ", " and "));
    Release first = releases.get(0);
    if (first.major() == change.before().major()
        && first.major() < change.after().major()
        && first.minor() > 1) {
      gap +=
          "\nAn earlier release of %s than %s may have been like %s, and changed by a back-patch."
              .formatted(first.major(), first, change.after());
    }
    return "%s: %s changes the %s%s, against %s.%s\n%s"
        .formatted(
            change.measure(),
            change.after(),
            difference.what(),
            difference.what().equals("buffers") ? " " + difference.detail() : "",
            change.before(),
            gap,
            difference.plans());
  }

  private static void addErrors(
      List<String> paragraphs,
      String format,
      SortedMap<Release, ? extends RuntimeException> errors) {
    Map<String, List<Release>> byMessage = new LinkedHashMap<>();
    errors.forEach(
        (release, error) ->
            byMessage
                .computeIfAbsent(Outcome.firstLine(error), message -> new ArrayList<>())
                .add(release));
    byMessage.forEach((message, same) -> paragraphs.add(format.formatted(listed(same), message)));
  }

  private static String listed(List<Release> releases) {
    return releases.stream().map(Release::toString).collect(Collectors.joining(", "));
  }
}
