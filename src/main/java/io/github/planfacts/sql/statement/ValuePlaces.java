package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a statement has its values, and what it is about them that can change a verdict. Binds are
 * counted from 0.
 *
 * @param firstFilterBind the number of binds before its first FROM or WHERE
 * @param inLists the binds in the list of an IN or an ANY
 * @param literalShapes the kinds of its literals, the shapes of its LIKE patterns, and the columns
 *     that it sorts or groups by number
 * @param literals a hash of each literal, or list of them
 */
public record ValuePlaces(
    int firstFilterBind,
    BitSet inLists,
    String literalShapes,
    List<Integer> literals,
    boolean hasLike,
    boolean hasList,
    Offsets offsets) {
  /** Beyond these come rows of VALUES, whose number must not make a new shape. */
  private static final int MOST_TYPED_PLACES = 20;

  private static final Pattern EMPTY_VALUE = Pattern.compile("\\s*+|\\{}|\\[]");

  static ValuePlaces of(Tokens tokens) {
    int filter = tokens.find(0, Set.of("from", "where"));
    boolean hasLike = tokens.stream().anyMatch(ValuePlaces::isLike);
    boolean hasList = false;
    BitSet inLists = new BitSet(0);
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.is(at + 1, "(") && tokens.isAny(at, "in", "any")) {
        int first = tokens.skip(at + 1, "(");
        hasList |= tokens.is(at, "any") || StatementPattern.afterValue(tokens, first) > first;
        if (!tokens.isAny(first, "select", "with")) {
          inLists.set(
              tokens.placeholdersBefore(at), tokens.placeholdersBefore(tokens.after(at + 1)));
        }
      }
    }
    return new ValuePlaces(
        tokens.placeholdersBefore(filter),
        inLists,
        (hasLike ? patternShapes(tokens) : "")
            + columnNumbers(tokens)
            + literalKinds(tokens, filter < tokens.size() ? filter : 0),
        literalHashes(tokens),
        hasLike,
        hasList,
        Offsets.of(tokens));
  }

  static boolean isLike(Token token) {
    return token.word().endsWith("like") || token.word().contains("~~");
  }

  private static String patternShapes(Tokens tokens) {
    return tokens.stream()
        .filter(token -> token.is(Kind.STRING))
        .map(token -> PatternShape.of(token.content()))
        .filter(shape -> !shape.equals(PatternShape.PLAIN))
        .collect(Collectors.joining());
  }

  private static String columnNumbers(Tokens tokens) {
    StringBuilder numbers = new StringBuilder();
    boolean isSorting = false;
    for (int at = 0; at < tokens.size(); at++) {
      isSorting =
          tokens.is(at, "by")
              ? tokens.isAny(at - 1, "order", "group") || isSorting
              : isSorting && !tokens.isAny(at, "limit", "offset", "fetch", "having", "where");
      if (isSorting && tokens.get(at).is(Kind.NUMBER) && tokens.isAny(at - 1, "by", ",")) {
        numbers.append(tokens.word(at - 1)).append(tokens.get(at).text());
      }
    }
    return numbers.toString();
  }

  /** A sign for the kind of each literal. Neighbours of one kind count once, as in a list. */
  private static String literalKinds(Tokens tokens, int from) {
    StringBuilder kinds = new StringBuilder("/");
    for (int at = from; at < tokens.size() && kinds.length() < MOST_TYPED_PLACES; at++) {
      Token token = tokens.get(at);
      if (token.isLiteral() && kindOf(token) != kinds.charAt(kinds.length() - 1)) {
        kinds.append(kindOf(token));
      }
    }
    return kinds.toString();
  }

  private static char kindOf(Token literal) {
    return switch (literal.kind()) {
      case STRING -> EMPTY_VALUE.matcher(literal.content()).matches() ? 'e' : 's';
      case NUMBER -> literal.text().contains(".") ? 'd' : 'i';
      default -> literal.word().charAt(0);
    };
  }

  private static List<Integer> literalHashes(Tokens tokens) {
    List<Integer> hashes = new ArrayList<>();
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.get(at).isLiteral()) {
        boolean goesOn = tokens.is(at - 1, ",") && tokens.get(at - 2).isLiteral();
        add(hashes, tokens.get(at).text().hashCode(), goesOn);
      }
    }
    return List.copyOf(hashes);
  }

  /**
   * What it is about the values that can change the verdict: their types, a null, a flag, an empty
   * value and the place of a wildcard. Each shape is judged, so that the order of the tests does
   * not matter.
   */
  public String shape(Collection<RecordedBind> binds) {
    Set<String> marks = new LinkedHashSet<>();
    int index = 0;
    int place = 0;
    for (RecordedBind bind : binds) {
      String mark = index < firstFilterBind ? "" : markOf(bind.value(), place);
      if (!mark.isEmpty()) {
        marks.add(place + mark);
      }
      // A list is one place, however long it is.
      place += inLists.get(index) && inLists.get(index + 1) ? 0 : 1;
      index++;
    }
    return literalShapes + String.join("", marks);
  }

  /** A hash of what it asks for. Batches of keys differ only in their lists, and so ask alike. */
  public int hash(String text, Collection<RecordedBind> binds) {
    int hash = hasList ? 0 : text.hashCode();
    int index = 0;
    for (RecordedBind bind : binds) {
      if (!inLists.get(index++)) {
        hash = 31 * hash + hashOf(bind);
      }
    }
    return hash;
  }

  /** A hash of each literal and of each bind that it searches by. A list is one value. */
  public int[] hashesByPlace(Collection<RecordedBind> binds) {
    List<Integer> hashes = new ArrayList<>(literals);
    int index = 0;
    for (RecordedBind bind : binds) {
      if (index >= firstFilterBind) {
        boolean goesOn = index > firstFilterBind && inLists.get(index) && inLists.get(index - 1);
        add(hashes, hashOf(bind), goesOn);
      }
      index++;
    }
    return hashes.stream().mapToInt(Integer::intValue).toArray();
  }

  private static void add(List<Integer> hashes, int hash, boolean goesOnAList) {
    hashes.add(31 * (goesOnAList ? hashes.remove(hashes.size() - 1) : 0) + hash);
  }

  private static int hashOf(RecordedBind bind) {
    return Arrays.deepHashCode(new @Nullable Object[] {bind.value()});
  }

  private String markOf(@Nullable Object value, int place) {
    if (value == null || value instanceof Boolean) {
      return String.valueOf(value);
    }
    boolean isEmpty =
        value.getClass().isArray()
            ? java.lang.reflect.Array.getLength(value) == 0
            : !(value instanceof Number) && EMPTY_VALUE.matcher(String.valueOf(value)).matches();
    if (isEmpty) {
      return "empty";
    }
    String shape =
        hasLike && value instanceof String text ? PatternShape.of(text) : PatternShape.PLAIN;
    return !shape.equals(PatternShape.PLAIN)
        ? shape
        : place < MOST_TYPED_PLACES ? value.getClass().getSimpleName() : "";
  }
}
