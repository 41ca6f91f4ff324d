package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.statement.StatementPattern;
import java.util.regex.Pattern;

/**
 * Finds what the planner works out from a statement's values alone. It then drops or rewrites a
 * condition, so the plan for one value says nothing of the next.
 */
final class ValueChoices {
  private static final Pattern TAUTOLOGY = Pattern.compile("\\b1\\s*+=\\s*+1\\b");

  /** These choose beside a column too. A regular expression may or may not have a prefix. */
  private static final Pattern CHOICE =
      Pattern.compile(
          "[ (,]\\?(::\\w++)?(=|<>|!=| in\\()\\?|\\bcase \\?|\\bnullif\\((cast\\()?\\?|(?<!~)~(?!~)|\\bsimilar to\\b");

  private static final Pattern BETWEEN_CONDITIONS =
      Pattern.compile(
          "\\b(select|from|where|on|having|and|or|case|when|then|else|end|join|group|order|limit|offset|fetch|for|union|except|intersect|returning)\\b");
  private static final Pattern TYPE = Pattern.compile("::\\w++|\\bas [\\w ]++");
  private static final Pattern COLUMN =
      Pattern.compile(
          "(?<![\\p{L}\\w])(?!(not|is|in|i?like|escape|between|distinct|array|interval|left|right|inner|outer)\\b)[\\p{L}_][\\p{L}\\w]*+(?!\\()");

  /** A test for null is none of these, since a null makes a new shape anyway. */
  private static final Pattern TEST =
      Pattern.compile("[=<>~@&]|like\\b|\\bbetween\\b|\\b(?!cast\\(|not\\()\\w++\\(");

  private ValueChoices() {}

  static boolean areIn(String text) {
    String pattern = StatementPattern.of(TAUTOLOGY.matcher(text).replaceAll("true"));
    return CHOICE.matcher(pattern).find()
        || BETWEEN_CONDITIONS
            .splitAsStream(TYPE.matcher(pattern).replaceAll(""))
            .anyMatch(ValueChoices::testsOnlyValues);
  }

  private static boolean testsOnlyValues(String condition) {
    return condition.contains("?")
        && TEST.matcher(condition).find()
        && !COLUMN.matcher(condition).find();
  }
}
