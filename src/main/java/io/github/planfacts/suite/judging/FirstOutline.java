package io.github.planfacts.suite.judging;

import static io.github.planfacts.suite.judging.StatementText.isName;
import static io.github.planfacts.suite.judging.StatementText.nesting;
import static io.github.planfacts.suite.judging.StatementText.word;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A statement as format 1 of the accepted findings wrote it. That tells fewer statements apart than
 * {@link Outline}, and serves only to find the findings that such a list means. It must not change.
 */
final class FirstOutline {
  private FirstOutline() {}

  static String of(String shown) {
    return StatementText.joined(withoutColumns(withoutAliases(StatementText.words(shown))));
  }

  private static List<String> withoutAliases(List<String> words) {
    Set<String> aliases = new HashSet<>();
    List<String> kept = new ArrayList<>();
    for (int at = 0; at < words.size(); at++) {
      String word = words.get(at);
      String before = word(words, at - 1);
      boolean followsAValue = isName(before) || before.equals(")") || before.equals("?");
      if (isName(word) && word(words, at + 1).equals(".")) {
        at++;
      } else if (isName(word) && (before.equals("as") || followsAValue)) {
        if (!word.equals(word(words, before.equals("as") ? at - 2 : at - 1))) {
          aliases.add(word);
        }
      } else if (!word.equals("as") && !word.equals("inner") && !word.equals("outer")) {
        boolean isReference =
            aliases.contains(word) && Set.of("by", ",", "of", "update", "(").contains(before);
        kept.add(isReference && !word(words, at + 1).equals("(") ? "_" : word);
      }
    }
    return kept;
  }

  private static List<String> withoutColumns(List<String> words) {
    int start = word(words, 0).equals("select") ? 1 : 0;
    start = word(words, 0).equals("update") ? words.indexOf("set") + 1 : start;
    int end = start;
    for (int depth = 0; end < words.size(); depth += nesting(words.get(end++))) {
      if (depth == 0 && Set.of("from", "where", "returning").contains(words.get(end))) {
        break;
      }
    }
    if (start == 0 || end == words.size()) {
      return words;
    }
    List<String> kept = new ArrayList<>(words.subList(0, start));
    kept.add("...");
    // A subquery among the columns may be the problem, so it stays.
    for (int at = start, depth = 0; at < end; at++) {
      if (depth > 0 || (words.get(at).equals("(") && words.get(at + 1).equals("select"))) {
        depth += nesting(words.get(at));
        kept.add(words.get(at));
      }
    }
    kept.addAll(words.subList(end, words.size()));
    return kept;
  }
}
