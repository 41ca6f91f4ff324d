package io.github.planfacts.sql.statement;

import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which binds of a statement stand where, counted from 0.
 *
 * @param inLists those in the list of an IN or an ANY
 * @param patterns those that a LIKE matches with
 */
record BindPlaces(BitSet inLists, BitSet patterns) {
  private static final Pattern LIST =
      Pattern.compile("\\b(in|any)\\s*+\\((?![\\s(]*+(select|with)\\b)");
  private static final Pattern PATTERN =
      Pattern.compile("(like\\b|~~\\*?)(?:\\s|\\w*+\\(|''\\s*+(?:,|\\|\\|))*+\0");

  static BindPlaces none() {
    return new BindPlaces(new BitSet(), new BitSet());
  }

  static BindPlaces of(MaskedText text) {
    String code = text.code();
    Map<Integer, Integer> bindAt = text.bindAt();
    BindPlaces places = none();
    for (MatchResult list : LIST.matcher(code).results().toList()) {
      for (int at = list.end(), depth = 1; depth > 0 && at < code.length(); at++) {
        depth += code.charAt(at) == '(' ? 1 : code.charAt(at) == ')' ? -1 : 0;
        Optional.ofNullable(bindAt.get(at)).ifPresent(places.inLists::set);
      }
    }
    PATTERN
        .matcher(code)
        .results()
        .flatMap(like -> Stream.ofNullable(bindAt.get(like.end() - 1)))
        .forEach(places.patterns::set);
    return places;
  }
}
