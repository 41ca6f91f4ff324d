package io.github.planfacts.report.chart;

import java.util.Locale;

/** Why a drawing points to a node. Of two marks on one node, the later in this list is shown. */
public enum Mark {
  CLAIM("#0072b2", "A claim is about this node or plan."),
  WASTE("#c62828", "This node does the wasted work."),
  BROKEN("#c62828", "A claim about this node or plan is broken.");

  final String colour;
  final String meaning;

  Mark(String colour, String meaning) {
    this.colour = colour;
    this.meaning = meaning;
  }

  public Mark orGraver(Mark other) {
    return compareTo(other) < 0 ? other : this;
  }

  /** Draws the mark's word on a tag that is 48 by 14 pixels, so that it needs no colour. */
  void drawTag(Svg svg, int x, int y) {
    svg.add("<rect x='%d' y='%d' width='48' height='14' rx='7' fill='%s'/>", x, y, colour);
    svg.add(
        "<text x='%d' y='%d' font-size='11' fill='white' text-anchor='middle'>%s</text>",
        x + 24, y + 11, name().toLowerCase(Locale.ROOT));
  }
}
