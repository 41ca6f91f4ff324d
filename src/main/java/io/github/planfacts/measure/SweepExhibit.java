package io.github.planfacts.measure;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.LineChart;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.run.TestContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The sentence and the chart that show one crossing of a sweep. */
record SweepExhibit(Series sweep, Crossing crossing, String first, String second, boolean byTime) {
  void tell(TestContext context) {
    Lines lines = byTime ? sweep.timeLines(first, second) : bufferLines();
    String title = lines.figure().title() + ": " + first + " against " + second;
    String file = Text.fileName(crossing.name()) + ".svg";
    EvidenceListener listener = context.listener();
    LineChart.Axis figure = new LineChart.Axis(title, lines.figure().label());
    listener.onFile(
        file, new LineChart(figure, scale().axis(), sweep.points(), lines.byName(), band()).svg());
    listener.onExhibit(
        file, new Exhibit(answer(), Optional.of(file), lines.legend(), Optional.empty()));
  }

  private Lines bufferLines() {
    Map<String, List<LineChart.Value>> lines = new LinkedHashMap<>();
    for (String variant : sweep.variants()) {
      lines.put(
          variant,
          sweep.points().stream()
              .map(value -> LineChart.Value.exactly((double) sweep.buffers(variant, value)))
              .toList());
    }
    return new Lines("Buffers", lines, "");
  }

  private Optional<LineChart.Band> band() {
    if (crossing.lastWin().isEmpty() || crossing.firstLoss().isEmpty()) {
      return Optional.empty();
    }
    long from = crossing.lastWin().getAsLong();
    long to = crossing.firstLoss().getAsLong();
    return Optional.of(
        new LineChart.Band(
            from,
            to,
            "crosses between "
                + scale().label((double) from)
                + " and "
                + scale().label((double) to)));
  }

  private String answer() {
    return "By %s, \"%s\" %s \"%s\"%s, and %s%s.%s"
        .formatted(
            byTime ? "time" : "buffers",
            first,
            crossing.lastWin().isPresent() ? "beats" : "does not start ahead of",
            second,
            at(" up to ", crossing.lastWin()),
            crossing.firstLoss().isPresent() ? "loses" : "clearly loses nowhere",
            at(crossing.lastWin().isPresent() ? " from " : " at ", crossing.firstLoss()),
            byTime ? estimate() : "");
  }

  private String estimate() {
    if (crossing.lastWin().isEmpty() || crossing.firstLoss().isEmpty()) {
      return "";
    }
    long even =
        Crossings.evenPoint(
            sweep.points(),
            crossing.lastWin().getAsLong(),
            value -> 1 / sweep.speedUp(first, second, value).estimate());
    return " They cross at about " + scale().inWords(even) + ".";
  }

  private Scale scale() {
    return new Scale(sweep.parameter(), sweep.unit());
  }

  private String at(String preposition, OptionalLong value) {
    return value.isEmpty() ? "" : preposition + scale().inWords(value.getAsLong());
  }
}
