package io.github.planfacts.plan.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A word, literal or sign of an expression that EXPLAIN printed.
 *
 * @param attached whether it follows the token before it without a space
 */
record Token(String text, boolean attached) {
  // Every quantifier is possessive, so that a long literal needs no stack.
  private static final Pattern NEXT =
      Pattern.compile(
          "(\\s*+)([BEX]?(?:'[^']*+')++|(?:\"[^\"]*+\")++|\\d++(?:\\.\\d++)?(?:e[+-]?\\d++)?|[\\w$\\P{ASCII}]++|::|[-+*/<>=~!@#%^&|`?]++|\\S)");

  static List<Token> in(String expression) {
    List<Token> tokens = new ArrayList<>();
    for (Matcher next = NEXT.matcher(expression); next.find(); ) {
      tokens.add(new Token(next.group(2), next.start() == next.start(2)));
    }
    return tokens;
  }

  boolean is(String other) {
    return text.equals(other);
  }

  boolean opens() {
    return is("(") || is("[");
  }

  boolean closes() {
    return is(")") || is("]");
  }

  boolean isLiteral() {
    return text.endsWith("'") || Character.isDigit(text.charAt(0)) || is("true") || is("false");
  }

  boolean isBind() {
    return text.charAt(0) == '$';
  }

  /** PostgreSQL prints key words in upper case, and quotes any name that has a capital. */
  boolean isKeyword() {
    return Character.isUpperCase(text.charAt(0)) && !isLiteral();
  }

  boolean isName() {
    char first = text.charAt(0);
    return !isLiteral() && (first == '"' || first == '_' || Character.isLowerCase(first));
  }

  String unquoted() {
    return text.length() > 1 && text.charAt(0) == '"'
        ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
        : text;
  }
}
