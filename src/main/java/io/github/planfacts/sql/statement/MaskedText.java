package io.github.planfacts.sql.statement;

import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A statement that a regular expression can search safely.
 *
 * @param code in lower case, with a NUL for each bind, and without comments or quoted text
 * @param bindAt the number of each bind, by its place in the code
 */
record MaskedText(String code, NavigableMap<Integer, Integer> bindAt) {
  static MaskedText of(List<String> tokens) {
    StringBuilder code = new StringBuilder();
    NavigableMap<Integer, Integer> bindAt = new TreeMap<>();
    for (String token : tokens) {
      if (token.equals("?")) {
        bindAt.put(code.length(), bindAt.size());
        code.append('\0');
      } else {
        boolean isText = SqlText.isLiteral(token) || token.startsWith("\"");
        code.append(
            SqlText.isComment(token) ? " " : isText ? "''" : token.toLowerCase(Locale.ROOT));
      }
    }
    return new MaskedText(code.toString(), bindAt);
  }
}
