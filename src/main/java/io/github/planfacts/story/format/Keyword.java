package io.github.planfacts.story.format;

import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The first word of a directive, and what has to follow it. */
public enum Keyword {
  CLAIM("(.+)", "claim From 18, skip scan serves a condition on the second column."),
  SOURCE("(.+)", "source Author, \"Title\""),
  ON("(.+)", "on 17 18"),
  VARY("(\\w+) (.+)", "vary n 1000 10000 100000"),
  SESSION("(\\w+)", "session reader"),
  MEASURE("NAME", "measure lookup"),
  EVICT("(.+) (off|pg|os)", "evict t pg"),
  WHEN("(.+)", "when major >= 18"),
  PUBLISHED("(\\w+) (.+)", "published buffers 550"),
  ANSWER("(.+)", "answer {lookup.buffers} buffers with the index, against {control.buffers}."),
  SHOWS("(.+)", "shows Seq Scan on t"),
  LACKS("(.+)", "lacks Seq Scan"),
  EXPECT("(.+)", "expect lookup.buffers < 50"),
  SAME_ROWS("NAME NAME", "same-rows lookup control"),
  FASTER("NAME NAME(?: TIMES)?", "faster lookup control 5"),
  NO_SLOWER("NAME NAME TIMES", "no-slower lookup control 1.2"),
  CROSSOVER("NAME NAME by (buffers|time)", "crossover index_scan seq_scan by buffers"),
  GROWTH("(.+) is (flat|linear|quadratic)", "growth lookup.buffers is linear");

  private final String arguments;
  private final String example;

  Keyword(String arguments, String example) {
    this.arguments = arguments;
    this.example = example;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String example() {
    return "--@ " + example;
  }

  Pattern arguments() {
    return Pattern.compile(
        arguments
            .replace(" ", "\\s+")
            .replace("NAME", "([\\p{L}_][\\p{L}\\d_]*)")
            .replace("TIMES", "(\\d{1,9}(?:\\.\\d+)?)x?"));
  }

  /** How many of its first arguments are the names of measures. */
  int names() {
    return StringUtils.countMatches(arguments, "NAME");
  }

  /** Whether it is about the whole story, and not about the next statement. */
  boolean isHeading() {
    return compareTo(VARY) <= 0;
  }

  /** Whether it can hold or be broken. */
  public boolean isClaim() {
    return compareTo(SHOWS) >= 0;
  }
}
