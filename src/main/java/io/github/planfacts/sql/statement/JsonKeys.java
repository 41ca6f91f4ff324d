package io.github.planfacts.sql.statement;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** A literal key of JSON, as in {@code meta ->> 'sku'}, is more like a column than a value. */
public final class JsonKeys {
  private static final Pattern KEY = Pattern.compile("'[\\w{},. -]{1,100}'");
  private static final Pattern ARROW = Pattern.compile("(?<!<)[-#]>>?\\s*+$");

  /** A path with a filter has values, and so is none of these. */
  private static final Pattern KEY_OR_PATH = Pattern.compile("'[\\w{},. $\"*\\[\\]-]{1,100}'");

  private static final Pattern SUBSCRIPT_OR_ARGUMENT =
      Pattern.compile(
          "(?i)(?:(?<!\\barray)(?<=[\\w)\\]\"])\\s*+\\["
              + "|(?<!<)[-#]>>?\\s*+(?:cast|array)?\\s*+[(\\[](?:\\s*+'[^']*+'\\s*+,)*+"
              + "|\\bjson(?:b?_extract_path(?:_text)?|b_path_\\w++|_value|_query|b?_exists)\\s*+\\((?:[^()]|\\([^()]*+\\))*,)\\s*+$");

  /** How many tokens a function's name may stand before its key. */
  private static final int REACH = 16;

  private static final int MOST_CHARACTERS = 400;

  private JsonKeys() {}

  /** Whether the token at this index is a key, in any of the ways to write one. */
  public static boolean isAt(List<String> tokens, int index) {
    return followsAnArrow(tokens, index)
        || (isWhole(tokens, index, KEY_OR_PATH)
            && SUBSCRIPT_OR_ARGUMENT.matcher(before(tokens, index, REACH)).find());
  }

  /** These are the only keys that format 1 of the accepted findings has. */
  public static boolean followsAnArrow(List<String> tokens, int index) {
    // The minus of an arrow is a token by itself. A distance, <->, is no arrow.
    return isWhole(tokens, index, KEY) && ARROW.matcher(before(tokens, index, 3)).find();
  }

  /** A doubled quote ends one token and begins the next. */
  private static boolean isWhole(List<String> tokens, int index, Pattern literal) {
    return literal.matcher(tokens.get(index)).matches()
        && (index + 1 == tokens.size() || !SqlText.isLiteral(tokens.get(index + 1)));
  }

  private static String before(List<String> tokens, int index, int count) {
    return StringUtils.right(
        String.join("", tokens.subList(Math.max(0, index - count), index)), MOST_CHARACTERS);
  }

  static String in(List<String> tokens) {
    return IntStream.range(0, tokens.size())
        .filter(index -> isAt(tokens, index))
        .mapToObj(tokens::get)
        .collect(Collectors.joining());
  }
}
