package io.github.planfacts.measure;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.LineChart;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * How a report writes the values of a sweep's parameter. A unit that names a whole, such as {@code
 * matching rows per 1,000}, makes them percentages.
 */
record Scale(String parameter, String unit) {
  private static final Pattern SHARE = Pattern.compile("(\\w+) (?:per|in) ([1-9][\\d,]*)$");

  LineChart.Axis axis() {
    String title =
        share()
            .map(share -> "share of the %s (%s: %s)".formatted(share.group(1), parameter, unit))
            .orElse(unit.isEmpty() ? parameter : parameter + ": " + unit);
    return new LineChart.Axis(title, this::label);
  }

  /** The value as the axis has it. */
  String label(double value) {
    return share()
        .map(share -> Double.parseDouble(share.group(2).replace(",", "")))
        .map(whole -> Text.grouped(100 * value / whole) + "%")
        .orElse(Text.grouped(value));
  }

  String inWords(long value) {
    String point = parameter + "=" + Text.grouped(value);
    return share()
        .map(share -> "%s of the %s (%s)".formatted(label((double) value), share.group(1), point))
        .orElse(unit.isEmpty() ? point : Text.withUnit(Text.grouped(value), unit));
  }

  private Optional<MatchResult> share() {
    return SHARE.matcher(unit).results().findFirst();
  }
}
