package io.github.planfacts.suite.recording;

import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.statement.StatementPattern;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds what the planner works out from a statement's values alone. It then drops or rewrites a
 * condition, so the plan for one value says nothing of the next.
 */
final class ValueChoices {
  private static final Set<String> BETWEEN_CONDITIONS =
      Set.of(
          """
          select from where on having and or case when then else end join group order limit offset
          fetch for union except intersect returning
          """
              .split("\\s+"));
  private static final Set<String> NO_COLUMNS =
      Set.of(
          "not is in like ilike escape between distinct array interval left right inner outer"
              .split(" "));

  /** Those of the statement's pattern, where each value is a question mark. */
  private final Tokens tokens;

  private ValueChoices(Tokens tokens) {
    this.tokens = tokens;
  }

  static boolean areIn(String text) {
    ValueChoices choices =
        new ValueChoices(Tokens.of(StatementPattern.of(withoutTautologies(Tokens.of(text)))));
    return choices
        .tokens
        .positions()
        .anyMatch(at -> choices.choosesBesideAColumn(at) || choices.startsATestOfValues(at));
  }

  /** A builder of queries starts its conditions with {@code 1 = 1}, which never varies. */
  private static String withoutTautologies(Tokens tokens) {
    IntPredicate isOne = at -> tokens.get(at).text().equals("1");
    IntPredicate isTautology = at -> tokens.is(at, "=") && isOne.test(at - 1) && isOne.test(at + 1);
    return tokens.rewrite(
        at -> isTautology.test(at) || isTautology.test(at - 1) ? " " : tokens.get(at).text());
  }

  /** A regular expression may or may not have a prefix. */
  private boolean choosesBesideAColumn(int at) {
    int sign = tokens.is(at + 1, "::") ? at + 3 : at + 1;
    boolean comparesValues =
        tokens.is(at, "?")
            && !tokens.get(at - 1).is(Kind.OPERATOR)
            && ((tokens.isAny(sign, "=", "<>", "!=") && tokens.is(sign + 1, "?"))
                || tokens.is(sign, "in", "(", "?"));
    return comparesValues
        || tokens.is(at, "case", "?")
        || (tokens.is(at, "nullif") && tokens.is(tokens.skip(at + 1, "(", "cast"), "?"))
        || tokens.word(at).replace("~~", "").contains("~")
        || tokens.is(at, "similar", "to");
  }

  private boolean startsATestOfValues(int start) {
    if (start > 0 && !BETWEEN_CONDITIONS.contains(tokens.word(start - 1))) {
      return false;
    }
    boolean hasValue = false;
    boolean hasTest = false;
    boolean isType = false;
    for (int at = start, end = tokens.find(start, BETWEEN_CONDITIONS); at < end; at++) {
      isType =
          tokens.is(at, "as") || tokens.is(at - 1, "::") || (isType && tokens.get(at).isName());
      if (!isType
          && tokens.get(at).isName()
          && !tokens.isCall(at)
          && !NO_COLUMNS.contains(tokens.word(at))) {
        return false;
      }
      hasValue |= tokens.is(at, "?");
      hasTest |= !isType && isTest(at);
    }
    return hasValue && hasTest;
  }

  /** A test for null is none of these, since a null makes a new shape anyway. */
  private boolean isTest(int at) {
    return StringUtils.containsAny(tokens.word(at), "=<>~@&")
        || tokens.isAny(at, "like", "ilike", "between")
        || (tokens.isCall(at) && !tokens.isAny(at, "cast", "not"));
  }
}
