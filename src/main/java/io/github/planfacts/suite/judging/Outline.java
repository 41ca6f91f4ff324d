package io.github.planfacts.suite.judging;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.sql.statement.JsonKeys;
import io.github.planfacts.sql.statement.PatternShape;
import io.github.planfacts.sql.statement.RecordedBind;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement as the accepted findings know it. It keeps what can make another problem of it: its
 * conditions, aggregates and order, and where a pattern has its wildcards. It drops what cannot:
 * values, aliases, and the plain columns that it returns or sets.
 */
final class Outline {
  private static final String NULL = "'∅'";
  private static final String ABSENT = "'null'";
  private static final Pattern SHAPE = Pattern.compile("'(?:[%_^]?…(?:%…?)?|%|∅|null)'");
  private static final Pattern NUMBER = Pattern.compile("\\d.*");
  private static final Pattern MATCHES = Pattern.compile("i?like|similar|!?~~?\\*?");
  private static final Pattern ENDS_A_PATTERN =
      Pattern.compile("and|or|escape|order|group|limit|offset|fetch|then|where|union|from|,");
  private static final Pattern ENDS_A_SORT =
      Pattern.compile(
          "limit|offset|fetch|having|order|window|for|union|except|intersect|rows|range");

  /** A subquery, a window, or a call of any function but those that only dress a value. */
  private static final Pattern DOES_WORK =
      Pattern.compile(
          "\\( select |(?:^| )(?!(?:coalesce|nullif|cast|lower|upper|concat|trim|substring|left|length|round|abs|greatest|least|to_char|date_trunc|extract|when|then|else|and|or|not|in) )[\\p{L}_\"]\\S* \\(");

  /** More columns than this after DISTINCT are taken for those of an entity. */
  private static final int MOST_DISTINCT_COLUMNS = 3;

  private final Words words;

  private Outline(Words words) {
    this.words = words;
  }

  static String of(Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    Optional<String> block = InnerQuery.block(tokens);
    if (block.isPresent()) {
      return "do " + withoutValues(block.get());
    }
    Outline outline = new Outline(new Words(StatementText.words(marked(tokens, sql.binds()))));
    new Aliases(outline.words).resolve();
    outline.keepTellingValues();
    outline.dropColumns();
    return StatementText.joined(outline.words.remaining());
  }

  /** For a statement whatever its values are. */
  static String withoutValues(String text) {
    return withoutShapes(of(Sql.of(text)));
  }

  static String withoutShapes(String outline) {
    return SHAPE.matcher(outline).replaceAll("?").replace("? ?", "?");
  }

  /** The text with each literal and bind as its shape. */
  private static String marked(Tokens tokens, List<@Nullable Object> binds) {
    return tokens.rewriteUncommented(
        at -> {
          Token token = tokens.get(at);
          if (token.is(Kind.PLACEHOLDER) && tokens.placeholdersBefore(at) < binds.size()) {
            return mark(binds.get(tokens.placeholdersBefore(at)));
          }
          return token.is(Kind.STRING) && !JsonKeys.isAt(tokens, at)
              ? token.prefix() + mark(token.content())
              : token.text();
        });
  }

  private static String mark(@Nullable Object bind) {
    Object value = bind instanceof RecordedBind recorded ? recorded.value() : bind;
    String shape = value instanceof String text ? PatternShape.of(text) : PatternShape.PLAIN;
    return value == null ? NULL : shape.equals(PatternShape.PLAIN) ? " ? " : "'" + shape + "'";
  }

  private void keepTellingValues() {
    BitSet telling = new BitSet();
    for (int at = 0; at < words.size(); at++) {
      if (MATCHES.matcher(words.at(at)).matches()) {
        telling.set(at, words.end(at + 1, ENDS_A_PATTERN));
      } else if (words.at(at).equals("by") && words.at(at - 1).matches("order|group")) {
        words.items(at + 1, ENDS_A_SORT).forEach(item -> keepSortKey(item.from(), telling));
      } else if (words.at(at).equals("is")) {
        keepOptionalFilter(at);
      }
    }
    for (int at = 0; at < words.size(); at++) {
      String word = words.at(at);
      boolean isShape = SHAPE.matcher(word).matches();
      boolean isKept = word.equals(ABSENT) || (telling.get(at) && !word.equals(NULL));
      if (isShape ? !isKept : isHiddenNumber(at, telling)) {
        words.set(at, "?");
      } else if (word.equals("asc")) {
        words.set(at, "");
      }
    }
  }

  private boolean isHiddenNumber(int at, BitSet telling) {
    return NUMBER.matcher(words.at(at)).matches()
        && !words.at(at - 1).matches("->>?")
        && !(telling.get(at) && words.at(at - 1).matches("by|,") && isSortKey(at));
  }

  private boolean isSortKey(int at) {
    return words.at(at + 1).matches("|[,);]|asc|desc|nulls|" + ENDS_A_SORT.pattern())
        && !words.at(words.opening(at) - 1).matches("(?!over$|from$|join$|in$|as$|exists$)\\w+");
  }

  /** A column's number stands for that column, so it stays if the column is not known. */
  private void keepSortKey(int at, BitSet telling) {
    if (words.at(at).matches("\\d{1,4}") && isSortKey(at)) {
      int number = Integer.parseInt(words.at(at));
      List<String> columns =
          words.columnsBefore(at).stream().limit(number).map(words::text).toList();
      if (columns.size() == number && columns.stream().noneMatch(next -> next.endsWith("*"))) {
        words.set(at, withoutConstants(columns.get(number - 1)));
      } else {
        telling.set(at);
      }
    }
  }

  static String withoutConstants(String column) {
    return Stream.of(column.split(" ", -1))
        .map(word -> SHAPE.matcher(word).matches() || NUMBER.matcher(word).matches() ? "?" : word)
        .collect(Collectors.joining(" "));
  }

  /** In {@code ? IS NULL OR email = ?}, a null turns the condition off. */
  private void keepOptionalFilter(int is) {
    int value = is - 1;
    if (words.at(value).equals(")")) {
      value = words.opening(value) + 1;
    } else if (words.at(value - 1).equals("::")) {
      value -= 2;
    }
    if (words.at(value).equals(NULL)) {
      words.set(value, ABSENT);
    }
  }

  private void dropColumns() {
    for (int at = 0; at < words.size(); at = words.next(at)) {
      if (words.at(at).equals("select")) {
        List<Words.Range> columns = words.columns(at);
        boolean isTelling =
            words.at(at + 1).equals("distinct") && columns.size() <= MOST_DISTINCT_COLUMNS;
        drop(columns, column -> !isTelling && !DOES_WORK.matcher(column).find());
      } else if (words.at(at).equals("set") && words.at(0).equals("update")) {
        drop(words.items(at + 1, Words.ENDS_COLUMNS), column -> !column.contains("( select "));
      } else if (words.at(at).equals("returning")) {
        drop(words.items(at + 1, Words.ENDS_COLUMNS), DOES_WORK.asPredicate().negate());
      }
    }
  }

  private void drop(List<Words.Range> columns, Predicate<String> isPlain) {
    List<String> kept = columns.stream().map(words::text).filter(isPlain.negate()).toList();
    if (!columns.isEmpty()) {
      words.replace(
          new Words.Range(columns.get(0).from(), columns.get(columns.size() - 1).to()),
          Stream.concat(Stream.of("..."), kept.stream()).collect(Collectors.joining(" , ")));
    }
  }
}
