package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/**
 * Builds a chart's SVG directly. Java's chart libraries are avoided because they measure text
 * through AWT, which fails on a machine without fonts.
 */
final class Svg {
  /**
   * About the width of a test's page in a window of 1,280 pixels, so that its text is not shrunk.
   */
  static final int WIDTH = 520;

  private static final int LONGEST_LABEL = 40;

  // Okabe and Ito's palette, which colour-blind readers can tell apart.
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

  private final StringBuilder elements = new StringBuilder();

  Svg(int height, String title) {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='13'>",
        WIDTH, height);
    add("<rect width='%d' height='%d' fill='white'/>", WIDTH, height);
    add("<text x='4' y='20' font-size='14' font-weight='bold'>%s</text>", Markup.escape(title));
  }

  static String colour(int index) {
    return COLOURS.get(index % COLOURS.size());
  }

  /** An estimate, since no font is at hand. */
  static int width(String label) {
    return 7 * Text.brief(label, LONGEST_LABEL).length();
  }

  /** Where the plot starts, to the right of these labels. */
  static int margin(Collection<String> labels) {
    return 12 + labels.stream().mapToInt(Svg::width).max().orElse(0);
  }

  /** A long label loses its middle, since its end is what tells it from its neighbours. */
  void label(double x, double y, String label) {
    text(x, y, "end", StringUtils.abbreviateMiddle(label, "...", LONGEST_LABEL));
  }

  /** Names the two sides of an axis of time. */
  void sides(double x, double y) {
    text(x - 8, y, "end", "← faster");
    text(x + 8, y, "start", "slower →");
  }

  /** A dot that tells its value when the pointer rests on it. */
  void point(double x, double y, String colour, String value) {
    add(
        "<circle cx='%.1f' cy='%.1f' r='4' fill='%s'><title>%s</title></circle>",
        x, y, colour, Markup.escape(value));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  void add(String element, Object... values) {
    elements.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  void text(double x, double y, String anchor, String content) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, Markup.escape(content));
  }

  @Override
  public String toString() {
    return elements + "</svg>\n";
  }
}
