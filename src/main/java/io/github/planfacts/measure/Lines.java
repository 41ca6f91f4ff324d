package io.github.planfacts.measure;

import io.github.planfacts.report.chart.LineChart;
import java.util.List;
import java.util.Map;

/** What a chart of a sweep shows, its lines by their names, and how to read them. */
record Lines(LineChart.Axis figure, Map<String, List<LineChart.Value>> byName, String legend) {
  Lines(String title, Map<String, List<LineChart.Value>> byName, String legend) {
    this(LineChart.Axis.of(title), byName, legend);
  }
}
