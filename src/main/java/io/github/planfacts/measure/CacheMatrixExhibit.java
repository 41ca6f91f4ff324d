package io.github.planfacts.measure;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Ratio;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What a {@link CacheMatrix} shows, in a sentence and in a table that fits a page. */
final class CacheMatrixExhibit {
  private static final String LEGEND =
      "Evict says where the table is before each run: off leaves it cached, pg takes it out of PostgreSQL's shared buffers, and os out of the operating system's cache too, so that it is read from disk. Times are medians in ms. A ratio compares them round by round, so it need not equal that of the medians.";
  private static final int MOST_NAMED = 3;

  private final Optional<Toggle> underTest;
  private final List<Row> rows = new ArrayList<>();

  /**
   * One cell of the matrix.
   *
   * @param millis the medians: of the master if there is one, then off and on, or else the only one
   * @param ratio the time on over the time off; with no setting under test, over the warm time
   */
  record Row(String label, List<Double> millis, Optional<Comparison> ratio) {}

  CacheMatrixExhibit(Optional<Toggle> underTest) {
    this.underTest = underTest;
  }

  void add(Row row) {
    rows.add(row);
  }

  Exhibit showing(String chart) {
    List<String> columns = underTest.isEmpty() ? List.of("ms") : List.of("No patch", "Off", "On");
    int times = rows.stream().mapToInt(row -> row.millis().size()).min().orElse(1);
    List<String> header = new ArrayList<>(List.of("Cell"));
    header.addAll(last(times, columns));
    header.add(underTest.isEmpty() ? "Against cached" : "On against off");
    Table table = new Table(header);
    for (Row row : rows) {
      List<String> cells = new ArrayList<>(List.of(row.label()));
      last(times, row.millis()).forEach(median -> cells.add(Text.grouped(median)));
      cells.add(row.ratio().map(CacheMatrixExhibit::reading).orElse(""));
      table.add(cells);
    }
    return new Exhibit(
        underTest.map(this::gains).orElseGet(this::penalties),
        Optional.of(chart),
        LEGEND + underTest.map(toggle -> " Off and on set " + toggle.values() + ".").orElse(""),
        Optional.of(table));
  }

  private static <T> List<T> last(int count, List<T> all) {
    return all.subList(all.size() - count, all.size());
  }

  private String gains(Toggle toggle) {
    return "With %s on, %s, and %s."
        .formatted(
            toggle.setting(),
            cells("faster", CacheMatrixExhibit::isFaster),
            cells("slower", CacheMatrixExhibit::isSlower));
  }

  private String penalties() {
    return "No setting or patch is under test, so no cell can gain; after an eviction, %s."
        .formatted(cells("slower than when cached", CacheMatrixExhibit::isSlower));
  }

  private String cells(String how, Predicate<Comparison> test) {
    List<Row> compared = rows.stream().filter(row -> row.ratio().isPresent()).toList();
    List<String> found =
        compared.stream()
            .filter(row -> row.ratio().filter(test).isPresent())
            .sorted(Comparator.comparing((Row row) -> -factor(row.ratio().orElseThrow())))
            .map(
                row ->
                    Text.times(factor(row.ratio().orElseThrow())) + " for \"" + row.label() + "\"")
            .toList();
    if (found.isEmpty()) {
      return "no cell is clearly " + how;
    }
    return "%s of %s cells %s %s (%s%s)"
        .formatted(
            found.size(),
            compared.size(),
            found.size() == 1 ? "is" : "are",
            how,
            found.size() > MOST_NAMED ? "the largest: " : "",
            found.stream().limit(MOST_NAMED).collect(Collectors.joining("; ")));
  }

  private static String reading(Comparison ratio) {
    String direction = isFaster(ratio) ? " faster" : isSlower(ratio) ? " slower" : "";
    return direction.isEmpty() ? "no clear change" : Text.times(factor(ratio)) + direction;
  }

  private static double factor(Comparison ratio) {
    return Math.max(ratio.speedUp(), 1 / ratio.speedUp());
  }

  private static boolean isFaster(Comparison ratio) {
    return ratio.upper() <= 1 / Ratio.MARGIN;
  }

  private static boolean isSlower(Comparison ratio) {
    return ratio.lower() >= Ratio.MARGIN;
  }
}
