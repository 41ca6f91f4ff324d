package io.github.planfacts.report.run;

import io.github.planfacts.base.text.Table;
import java.util.Optional;

/**
 * What a measurement shows, for the top of its test's page.
 *
 * @param answer one sentence
 * @param chart the name of an SVG file that the listener has heard of
 * @param legend what the words of the chart and the table mean; may be empty
 */
public record Exhibit(String answer, Optional<String> chart, String legend, Optional<Table> table) {
  public static Exhibit of(String answer) {
    return new Exhibit(answer, Optional.empty(), "", Optional.empty());
  }
}
