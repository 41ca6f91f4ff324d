package io.github.planfacts.sql.statement;

import org.apache.commons.lang3.StringUtils;

/** What is left of a text without its value: the wildcards that decide which index can serve it. */
public final class PatternShape {
  /** The shape of a text without wildcards. */
  public static final String PLAIN = "…";

  private PatternShape() {}

  /** Such as {@code %…%} for {@code %Davis%}, or {@code ^…} for an anchored expression. */
  public static String of(String value) {
    if (!value.isEmpty() && StringUtils.containsOnly(value, '%')) {
      return "%";
    }
    String start =
        value.isEmpty() || "%_^".indexOf(value.charAt(0)) < 0 ? "" : value.substring(0, 1);
    return start
        + PLAIN
        + (value.endsWith("%") ? "%" : value.indexOf('%', 1) > 0 ? "%" + PLAIN : "");
  }
}
