package io.github.planfacts.measure;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Ratio;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a {@link CacheMatrix} shows, in a sentence and in a table that fits a page. */
record CacheMatrixExhibit(Optional<Toggle> underTest, List<MatrixCell> cells) {
  private static final String LEGEND =
      "Evict says where the table is before each run: off leaves it cached, pg takes it out of PostgreSQL's shared buffers, and os out of the operating system's cache too, so that it is read from disk. ";
  private static final int MOST_NAMED = 3;

  Exhibit showing(String chart) {
    boolean withMaster = cells.stream().allMatch(cell -> cell.master().isPresent());
    List<String> header =
        new ArrayList<>(withMaster ? List.of("Cell", "No patch") : List.of("Cell"));
    header.addAll(
        underTest.isEmpty()
            ? List.of("ms", "Against cached")
            : List.of("Off", "On", "On against off"));
    Table table = new Table(header);
    for (MatrixCell cell : cells) {
      List<String> row = new ArrayList<>(List.of(cell.label()));
      Stream.of(
              cell.masterMillis().filter(any -> withMaster),
              Optional.of(cell.offMillis()),
              cell.onMillis())
          .flatMap(Optional::stream)
          .forEach(millis -> row.add(Text.grouped(millis)));
      row.add(ratio(cell).map(CacheMatrixExhibit::reading).orElse(""));
      table.add(row);
    }
    return new Exhibit(
        underTest.map(this::gains).orElseGet(this::penalties),
        Optional.of(chart),
        LEGEND
            + underTest
                .map(
                    toggle ->
                        " Off and on set "
                            + toggle.values()
                            + ". Times are trimmed geometric means in ms.")
                .orElse(
                    " Times are medians in ms. The last column compares round by round, so it can differ from the ratio of two medians."),
        Optional.of(table));
  }

  /** The time on over the time off; with no setting under test, the slowdown. */
  private static Optional<Ratio> ratio(MatrixCell cell) {
    return cell.effect().or(cell::slowdown);
  }

  private String gains(Toggle toggle) {
    return "With %s, %s, and %s."
        .formatted(
            toggle.whenOn(),
            which("faster", Ratio::isClearlyBelowOne),
            which("slower", Ratio::isClearlyAboveOne));
  }

  private String penalties() {
    return "No setting or patch is under test, so no cell can gain; after an eviction, %s."
        .formatted(which("slower than when cached", Ratio::isClearlyAboveOne));
  }

  private String which(String how, Predicate<Ratio> test) {
    long compared = cells.stream().filter(cell -> ratio(cell).isPresent()).count();
    List<String> found =
        cells.stream()
            .flatMap(
                cell ->
                    ratio(cell).filter(test).map(it -> Map.entry(cell, it.difference())).stream())
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(cell -> Text.times(cell.getValue()) + " for \"" + cell.getKey().label() + "\"")
            .toList();
    if (found.isEmpty()) {
      return "no cell is clearly " + how;
    }
    return "%s of %s %s %s (%s%s)"
        .formatted(
            found.size(),
            Text.counted(compared, "cell"),
            found.size() == 1 ? "is" : "are",
            how,
            found.size() > MOST_NAMED ? "the largest: " : "",
            found.stream().limit(MOST_NAMED).collect(Collectors.joining("; ")));
  }

  private static String reading(Ratio ratio) {
    return ratio.isClearlyBelowOne() || ratio.isClearlyAboveOne()
        ? Text.fasterOrSlower(ratio.estimate())
        : "no clear change";
  }
}
