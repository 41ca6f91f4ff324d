package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Markup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * A few lines of a plan's drawing in a frame: its heading, a node, or the nodes that are folded.
 *
 * @param isFaint whether it stands for nodes that never ran or are not shown
 * @param work what its bar shows, if it has one
 */
record Box(List<Line> lines, Optional<Mark> mark, boolean isFaint, OptionalDouble work) {
  static final String DIFFERS = "≠";
  static final String HIGHLIGHT = "#ffe9a8";
  static final int LINE = 14;
  static final int PADDING = 5;

  private static final int MOST_LINES = 4;

  /** Text that is wrapped, and cut after four lines. The first of a box is its title. */
  record Line(String text, boolean differs) {}

  private record Row(String text, boolean isTitle, boolean differs) {}

  int height(int width) {
    return top() + rows(width).size() * LINE + (work.orElse(0) > 0 ? 9 : 4);
  }

  /** The tag lies on the frame, and must not hide the title. */
  private int top() {
    return mark.isPresent() ? 7 : 3;
  }

  void draw(Svg svg, int x, int y, int width, double pixelsPerUnit, String fill) {
    int height = height(width);
    // An inner svg clips the text of a font that is wider than was reckoned with.
    svg.add(
        "<svg x='%d' y='%d' width='%d' height='%d'><title>%s</title>",
        x, y, width, height, Markup.escape(lines.get(0).text()));
    svg.add(
        "<rect x='1' y='1' width='%d' height='%d' rx='3' fill='%s' stroke='%s'%s%s/>",
        width - 2,
        height - 2,
        fill,
        mark.map(shown -> shown.colour).orElse("#aaa"),
        mark.isPresent() ? " stroke-width='2'" : "",
        isFaint ? " stroke-dasharray='4 3'" : "");
    int line = top();
    for (Row row : rows(width)) {
      if (row.differs()) {
        svg.add(
            "<rect x='3' y='%d' width='%d' height='%d' fill='%s'/>",
            line, width - 6, LINE, HIGHLIGHT);
      }
      svg.add(
          "<text x='%d' y='%d'%s>%s</text>",
          PADDING,
          line + 11,
          isFaint ? " fill='#555'" : row.isTitle() ? " font-weight='bold'" : "",
          Markup.escape(row.text()));
      line += LINE;
    }
    if (work.orElse(0) > 0) {
      svg.add(
          "<rect x='%d' y='%d' width='%.0f' height='4' fill='#555'/>",
          PADDING, line + 1, Math.max(1, work.orElse(0) * pixelsPerUnit));
    }
    svg.add("</svg>");
    mark.ifPresent(shown -> shown.drawTag(svg, x + width - 54, y - 6));
  }

  private List<Row> rows(int width) {
    List<Row> rows = new ArrayList<>();
    for (Line line : lines) {
      boolean isTitle = rows.isEmpty();
      String text = (line.differs() ? DIFFERS + " " : "") + line.text();
      // No font is at hand, so a letter's width is that of a wide one, DejaVu Sans.
      int letters = (int) ((width - 2 * PADDING) / (isTitle ? 7.3 : 6.2));
      wrapped(text, letters).forEach(part -> rows.add(new Row(part, isTitle, line.differs())));
    }
    return rows;
  }

  /** Breaks after a comma if there is one, or else at a space, or else within a name. */
  private static List<String> wrapped(String text, int letters) {
    List<String> parts = new ArrayList<>();
    String rest = text.replaceAll("\\s+", " ").strip();
    while (rest.codePointCount(0, rest.length()) > letters) {
      int room = rest.offsetByCodePoints(0, letters - 1);
      if (parts.size() == MOST_LINES - 1) {
        rest = rest.substring(0, room) + "…";
        break;
      }
      int comma = rest.lastIndexOf(", ", room) + 1;
      int space = rest.lastIndexOf(' ', room + 1);
      int end = comma > 0 ? comma : space > letters / 3 ? space : room;
      parts.add(rest.substring(0, end));
      rest = rest.substring(end).strip();
    }
    if (!rest.isEmpty()) {
      parts.add(rest);
    }
    return parts;
  }
}
