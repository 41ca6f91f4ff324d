package io.github.planfacts.suite.judging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/** A statement's words, which keep their places while some are rewritten or struck out. */
final class Words {
  static final Pattern ENDS_COLUMNS =
      Pattern.compile("from|into|where|returning|union|except|intersect|order|limit|;");

  private final List<String> words;
  private final int[] opening;
  private final int[] closing;

  /** From a first word up to, and without, another. */
  record Range(int from, int to) {}

  Words(List<String> all) {
    this.words = new ArrayList<>(all);
    this.opening = new int[all.size()];
    this.closing = new int[all.size()];
    Deque<Integer> open = new ArrayDeque<>(List.of(-1));
    for (int at = 0; at < all.size(); at++) {
      opening[at] = open.getFirst();
      closing[at] = at;
      if (all.get(at).matches("[(\\[]")) {
        open.push(at);
      } else if (all.get(at).matches("[)\\]]") && open.size() > 1) {
        closing[open.pop()] = at;
      }
    }
  }

  int size() {
    return words.size();
  }

  /** It is an empty string for a word that is struck out, or outside the statement. */
  String at(int at) {
    return StatementText.word(words, at);
  }

  void set(int at, String word) {
    words.set(at, word);
  }

  void replace(Range range, String text) {
    Collections.fill(words.subList(range.from, range.to), "");
    words.set(range.from, text);
  }

  /** The bracket that this word is inside or closes, or -1. */
  int opening(int at) {
    return opening[at];
  }

  /** The word after this one, or after the brackets that it opens. */
  int next(int at) {
    return at < size() ? closing[at] + 1 : at + 1;
  }

  /** The first such word from here on at the same depth, or else the end of that depth. */
  int end(int from, Pattern ending) {
    int at = from;
    while (at < size() && !at(at).matches("[)\\]]") && !isEnding(at, ending)) {
      at = next(at);
    }
    return Math.min(at, size());
  }

  private boolean isEnding(int at, Pattern ending) {
    return ending.matcher(at(at)).matches()
        && !at(at - 1).equals(".")
        && !(at(at - 1).equals("distinct") && at(at).equals("from"));
  }

  /** The items of a list with commas. */
  List<Range> items(int from, Pattern ending) {
    List<Range> items = new ArrayList<>();
    int end = end(from, ending);
    for (int start = from, at = from; at <= end; at = at == end ? at + 1 : next(at)) {
      if (at == end || at(at).equals(",")) {
        items.add(new Range(start, at));
        start = at + 1;
      }
    }
    items.removeIf(item -> item.from == item.to);
    return items;
  }

  /** The columns of the SELECT at this place. */
  List<Range> columns(int select) {
    int from = select + (at(select + 1).equals("distinct") ? 2 : 1);
    return items(at(from).equals("on") ? next(from + 1) : from, ENDS_COLUMNS);
  }

  /** The columns of the first SELECT at this word's depth, which an ORDER BY refers to. */
  List<Range> columnsBefore(int at) {
    int select = end(opening(at) + 1, Pattern.compile("select"));
    return select < at ? columns(select) : List.of();
  }

  String text(Range range) {
    return String.join(" ", remaining(range));
  }

  List<String> remaining() {
    return remaining(new Range(0, size()));
  }

  private List<String> remaining(Range range) {
    return words.subList(range.from, range.to).stream().filter(word -> !word.isEmpty()).toList();
  }
}
