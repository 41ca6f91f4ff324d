package io.github.planfacts.internal.evidence;

import java.util.List;
import java.util.Locale;

/**
 * The elements of a chart. Written by hand because Java's chart libraries measure text through AWT,
 * which fails on a machine without fonts.
 */
final class Svg {
  static final int WIDTH = 780;

  // Okabe and Ito's palette, which colour-blind readers can tell apart.
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

  private final StringBuilder elements = new StringBuilder();

  Svg(int height, String title) {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='13'>",
        WIDTH, height);
    add("<rect width='%d' height='%d' fill='white'/>", WIDTH, height);
    add("<text x='20' y='26' font-size='16'>%s</text>", Markup.escape(title));
  }

  static String colour(int index) {
    return COLOURS.get(index % COLOURS.size());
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
