package io.github.planfacts.sql.statement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the audit needs to know of a text, worked out once.
 *
 * @param pattern the same for texts that differ only in their values and the lengths of lists
 * @param isSingleFetch whether it is a query that is not a page
 * @param firstFilterBind the number of binds before its first FROM or WHERE
 * @param literalShapes the kinds of its literals, the shapes of its LIKE patterns, and the columns
 *     that it sorts or groups by number
 * @param literals a hash of each literal, or list of them
 */
public record StatementForm(
    Handling handling,
    String pattern,
    boolean isSingleFetch,
    int firstFilterBind,
    String literalShapes,
    List<Integer> literals,
    boolean hasLike,
    boolean hasList,
    BindPlaces places,
    Offsets offsets) {
  private static final Pattern MORE_ROWS =
      Pattern.compile("(\\bvalues(\\((?:[^()]|\\([^()]*+\\))*+\\)))(?:,\\2)++");
  private static final Pattern MORE_TUPLES = Pattern.compile("(\\bin\\((\\([?,]++\\)))(?:,\\2)++");
  private static final Pattern LIST = Pattern.compile("\\bin\\(\\(?\\?|\\bany\\(");
  private static final Pattern PAGE =
      Pattern.compile("\\boffset\\b|\\bskip locked\\b|[<>]=?\\?.*\\b(limit|fetch)\\b");
  private static final Pattern LIKE = Pattern.compile("like\\b|~~");
  private static final Pattern FILTER_START = Pattern.compile("(?i)\\b(from|where)\\b");
  private static final Pattern BY_CLAUSE =
      Pattern.compile(
          "(?is)\\b(order|group)\\s++by\\b.*?(?=\\b(limit|offset|fetch|having|where)\\b|$)");
  private static final Pattern COLUMN_NUMBER = Pattern.compile("(?i)(\\bby|,)\\s*+\\d++");

  private static final Pattern LITERALS =
      Pattern.compile("(?i)(?:(?:'[^']*+'|\\b(?:\\d++|true|false)\\b)[\\s,]*+)++");

  /** Beyond these come rows of VALUES, whose number must not make a new shape. */
  private static final int MOST_TYPED_PLACES = 20;

  private static final String EMPTY = "\\s*+|\\{}|\\[]";
  private static final Pattern EMPTY_VALUE = Pattern.compile(EMPTY);
  private static final Pattern LITERAL_KINDS =
      Pattern.compile(
          "(?i)('(?:"
              + EMPTY
              + ")'(?!'))|((?:'[^']*+')++)|\\b(?:(\\d++\\.)|(\\d++)|(null)|(true)|(false))");

  public static StatementForm of(String text) {
    String pattern = StatementPattern.of(text);
    pattern = pattern.contains("),(") ? MORE_ROWS.matcher(pattern).replaceAll("$1") : pattern;
    pattern = pattern.contains("),(") ? MORE_TUPLES.matcher(pattern).replaceAll("$1") : pattern;
    Handling handling = Handling.of(text, pattern);
    if (handling != Handling.READING) {
      return new StatementForm(
          handling,
          pattern,
          false,
          Integer.MAX_VALUE,
          "",
          List.of(),
          false,
          false,
          BindPlaces.none(),
          Offsets.none());
    }
    boolean hasLike = LIKE.matcher(pattern).find();
    boolean hasList = LIST.matcher(pattern).find();
    List<String> tokens = SqlText.tokens(text);
    return new StatementForm(
        handling,
        pattern + JsonKeys.in(tokens),
        (pattern.startsWith("select") || pattern.startsWith("with"))
            && Handling.READS.matcher(pattern).find()
            && !PAGE.matcher(pattern).find(),
        (int)
            tokens.stream()
                .takeWhile(token -> !FILTER_START.matcher(token).find())
                .filter("?"::equals)
                .count(),
        tokens.stream()
                .filter(token -> hasLike && token.startsWith("'") && token.length() > 1)
                .map(token -> PatternShape.of(token.substring(1, token.length() - 1)))
                .filter(shape -> !shape.equals(PatternShape.PLAIN))
                .collect(Collectors.joining())
            + (pattern.contains(" by ") ? columnNumbers(text) : "")
            + literalKinds(text),
        LITERALS.matcher(text).results().map(literal -> literal.group().hashCode()).toList(),
        hasLike,
        hasList,
        hasList || hasLike ? BindPlaces.of(MaskedText.of(tokens)) : BindPlaces.none(),
        pattern.contains("offset") ? Offsets.of(MaskedText.of(tokens)) : Offsets.none());
  }

  /** A query may also call set_config beside its other work. */
  public boolean changesSession() {
    return handling == Handling.SESSION
        || (handling == Handling.READING && pattern.contains("set_config("));
  }

  /**
   * The kind of each literal that it searches by. Neighbours of one kind count once, as in a list.
   */
  private static String literalKinds(String text) {
    Matcher filter = FILTER_START.matcher(text);
    StringBuilder kinds = new StringBuilder("/");
    for (Matcher literal =
            LITERAL_KINDS.matcher(text).region(filter.find() ? filter.end() : 0, text.length());
        kinds.length() < MOST_TYPED_PLACES && literal.find(); ) {
      int kind = 1;
      while (literal.start(kind) < 0) {
        kind++;
      }
      if (kinds.charAt(kinds.length() - 1) != '0' + kind) {
        kinds.append(kind);
      }
    }
    return kinds.toString();
  }

  private static String columnNumbers(String text) {
    return BY_CLAUSE
        .matcher(text)
        .results()
        .flatMap(clause -> COLUMN_NUMBER.matcher(clause.group()).results())
        .map(MatchResult::group)
        .collect(Collectors.joining());
  }

  /**
   * What it is about the binds that can change the verdict: their types, a null, a flag, an empty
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
      place += places.inLists().get(index) && places.inLists().get(index + 1) ? 0 : 1;
      index++;
    }
    return literalShapes + String.join("", marks);
  }

  /** A hash of what it asks for. Batches of keys differ only in their lists, and so ask alike. */
  public int values(String text, Collection<RecordedBind> binds) {
    int hash = hasList ? 0 : text.hashCode();
    int index = 0;
    for (RecordedBind bind : binds) {
      if (!places.inLists().get(index++)) {
        hash = 31 * hash + hashOf(bind);
      }
    }
    return hash;
  }

  /** A hash of each literal and of each bind that it searches by. A list is one value. */
  public int[] valuesByPlace(Collection<RecordedBind> binds) {
    List<Integer> hashes = new ArrayList<>(literals);
    int index = 0;
    for (RecordedBind bind : binds) {
      if (index >= firstFilterBind) {
        boolean goesOn =
            index > firstFilterBind
                && places.inLists().get(index)
                && places.inLists().get(index - 1);
        hashes.add(31 * (goesOn ? hashes.remove(hashes.size() - 1) : 0) + hashOf(bind));
      }
      index++;
    }
    return hashes.stream().mapToInt(Integer::intValue).toArray();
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
