package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.server.sizes.ColumnStatistics;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Works out a column's statistics from its keys, constraints, type, name and rows. In doubt a
 * condition is taken to keep many rows, since that gives no finding.
 *
 * @param rows those of the table or partition that the statistics are for
 * @param rowsInAll those of all its partitions
 * @param parentRows those of the table that the column refers to
 * @param shares what partial indexes say of the column
 */
record AssumedColumn(
    TestTable table,
    TestTable.Column column,
    RowsAtHand.Sample sample,
    double rows,
    double rowsInAll,
    OptionalDouble parentRows,
    List<Predicates.Share> shares) {

  private static final int BUCKETS = 100;
  private static final int WIDTH = 24;

  /** These are in order by bytes, and in every language. */
  private static final List<String> ALPHABET = List.of("0", "5", "a", "e", "j", "o", "t", "zzzz");

  /** Half of the rows are from the last two years. */
  private static final List<Integer> MONTHS_AGO = List.of(360, 72, 48, 36, 24, 18, 12, 6, 0);

  ColumnStatistics statistics() {
    double nulls = nulls();
    double distinct = Math.max(1, Math.min(distinct(), rows * (1 - nulls)));
    ColumnStatistics plain =
        ColumnStatistics.of(nulls, width(), distinct >= rows / 10 ? -distinct / rows : distinct);
    return (isKey() && column.isInteger()) || table.hasBlockRanges(column)
        ? withValues(plain).inOrder()
        : withValues(plain);
  }

  /** Adds to statistics without values those that the test schema itself suggests. */
  ColumnStatistics withValues(ColumnStatistics known) {
    ColumnStatistics spread = known.withHistogram(histogram(known)).withElements(elements());
    return shares.stream()
        .filter(share -> share.value().isPresent())
        .findFirst()
        .map(share -> spread.withCommonValue(share.value().orElseThrow(), share.share()))
        .orElse(spread);
  }

  /** The planner takes an element that is not listed to be half as common as the rarest. */
  private ColumnStatistics.Elements elements() {
    if (column.category() != 'A' && !column.type().equals("tsvector")) {
      return ColumnStatistics.Elements.NONE;
    }
    // These are the least and the greatest frequency, and in an array that of null.
    List<Double> frequencies = List.of(2 * Guess.ELEMENT.figure(), 2 * Guess.ELEMENT.figure(), 0.0);
    return new ColumnStatistics.Elements(
        "{}", frequencies.subList(0, column.type().equals("tsvector") ? 2 : 3), List.of());
  }

  private List<String> histogram(ColumnStatistics known) {
    if (range().size() == 2) {
      return range();
    }
    if (column.isInteger() && (isKey() || parentRows.isPresent())) {
      double most = column.length() == 2 ? Short.MAX_VALUE : Integer.MAX_VALUE;
      long last = (long) Math.max(2, Math.min(most, parentRows.orElse(rowsInAll)));
      // The planner never believes in less than a hundredth of a bucket.
      return LongStream.rangeClosed(0, BUCKETS)
          .map(bucket -> 1 + (last - 1) * bucket / BUCKETS)
          .distinct()
          .mapToObj(Long::toString)
          .toList();
    }
    if (column.type().equals("jsonb")) {
      // A search is tried on these, and is taken to be rare if none of a hundred matches.
      return LongStream.rangeClosed(0, BUCKETS).mapToObj(Long::toString).toList();
    }
    // Only if production's values lie in no order can its first rows be like all the others.
    boolean isShuffled = Math.abs(known.correlation().orElse(1)) < 0.5;
    boolean spansMonths =
        sample.values().stream()
                .map(value -> StringUtils.left(value, "yyyy-mm".length()))
                .distinct()
                .count()
            > 2;
    if (isShuffled
        && sample.distinct() >= Guess.CATEGORY.figure()
        && (column.isTime() ? spansMonths : column.type().matches("int[248]|numeric"))) {
      Comparator<String> order =
          column.isTime()
              ? Comparator.naturalOrder()
              : Comparator.comparingDouble(NumberUtils::toDouble);
      return List.of(
          Collections.min(sample.values(), order), Collections.max(sample.values(), order));
    }
    if (column.isTime()) {
      LocalDate tomorrow = LocalDate.now(ZoneOffset.UTC).plusDays(1);
      return MONTHS_AGO.stream().map(months -> tomorrow.minusMonths(months).toString()).toList();
    }
    return column.category() == 'S' ? ALPHABET : List.of();
  }

  private boolean isKey() {
    return table.isUnique(column) || Guess.KEY.fits(column.name());
  }

  /** Which guess gives the number of its values. */
  Guess guess() {
    String name = column.name();
    if (distinctOfPartition().isPresent()) {
      return Guess.CHOICE;
    } else if (table.isUnique(column) || (isKey() && parentRows.isEmpty())) {
      return Guess.KEY;
    } else if (column.category() == 'B' || column.choices() > 0) {
      return Guess.CHOICE;
    } else if (Guess.TENANT.fits(name)) {
      return Guess.TENANT;
    } else if (parentRows.isPresent() || Guess.REFERENCE.fits(name)) {
      return Guess.REFERENCE;
    } else if (column.isTime()) {
      return Guess.TIME;
    } else if (sample.repeatsFewValues() && (Guess.CATEGORY.fits(name) || !repeatsByAccident())) {
      return Guess.AS_IN_THE_FIXTURE;
    } else if (Guess.CATEGORY.fits(name) && !sample.neverRepeats()) {
      return Guess.CATEGORY;
    } else if (column.declared().matches("character( varying)?\\([123]\\)")) {
      return Guess.SHORT_CODE;
    } else if (table.leadsOtherKeys(column) && !(column.isInteger() && sample.neverRepeats())) {
      return Guess.LEADING_KEY;
    } else if (column.category() == 'A' || column.type().matches("jsonb|tsvector")) {
      return Guess.ELEMENT;
    }
    return Guess.IDENTITY.fits(name) ? Guess.IDENTITY : Guess.ANY_OTHER;
  }

  private double distinct() {
    Guess guess = guess();
    double ofAnyOther = rowsInAll / Guess.ANY_OTHER.figure();
    return switch (guess) {
      case KEY -> rowsInAll;
      case CHOICE -> distinctOfPartition().orElse(Math.max(guess.figure(), column.choices()));
      case TENANT, REFERENCE ->
          Math.min(
              parentRows.orElse(rowsInAll), Math.max(guess.figure(), rowsInAll / guess.figure()));
      case TIME -> column.type().equals("date") ? guess.figure() : ofAnyOther;
      case AS_IN_THE_FIXTURE -> (double) sample.distinct();
      case CATEGORY, SHORT_CODE -> guess.figure();
      case LEADING_KEY -> Math.rint(Math.pow(guess.figure(), 1.0 / table.leadingKeysWith(column)));
      default -> rowsInAll < AssumedRows.LARGE / 100 ? rowsInAll : ofAnyOther;
    };
  }

  /**
   * A test's builder gives its rows one name, or two tenants, which says nothing of production. A
   * state is a word or a small number, and is seldom part of a key.
   */
  private boolean repeatsByAccident() {
    boolean isLikeAnId =
        column.type().matches("int8|uuid")
            || (column.category() == 'S'
                && sample.values().stream().allMatch(value -> value.matches("(?s).*\\d.*")));
    return isLikeAnId
        || (!table.leadsOtherKeys(column)
            && (table.isInAUniqueKey(column)
                || sample.distinct() == 1
                || Guess.IDENTITY.fits(column.name())));
  }

  private OptionalDouble distinctOfPartition() {
    List<String> ends = range();
    if (ends.size() == 2 && column.isInteger() && !isKey()) {
      return OptionalDouble.of(
          NumberUtils.toDouble(ends.get(1)) - NumberUtils.toDouble(ends.get(0)));
    }
    if (ends.size() == 2
        && column.type().equals("date")
        && String.join("", ends).matches("[\\d-]{20}")) {
      return OptionalDouble.of(
          (double)
              ChronoUnit.DAYS.between(LocalDate.parse(ends.get(0)), LocalDate.parse(ends.get(1))));
    }
    return bound("FOR VALUES IN").isEmpty()
        ? OptionalDouble.empty()
        : OptionalDouble.of(bound("FOR VALUES IN").size());
  }

  private List<String> range() {
    return bound("FOR VALUES FROM");
  }

  private List<String> bound(String kind) {
    return table.bounds().stream()
        .filter(bound -> bound.column().equals(column.name()) && bound.values().startsWith(kind))
        .limit(1)
        .flatMap(bound -> Tokens.ofServer(bound.values()).stream())
        .filter(token -> token.isLiteral() && !token.word().equals("null"))
        .map(Token::value)
        .toList();
  }

  /** Neither IS NULL nor IS NOT NULL looks selective, unless a partial index says so. */
  private double nulls() {
    OptionalDouble told =
        shares.stream()
            .filter(share -> share.value().isEmpty())
            .mapToDouble(Predicates.Share::share)
            .findFirst();
    return column.notNull() || isKey() || !range().isEmpty()
        ? 0
        : told.orElse(Math.max(0.2, Math.min(0.8, sample.nulls().orElse(0.5))));
  }

  private int width() {
    return column.length() > 0
        ? column.length()
        : (int)
            sample.values().stream()
                .mapToInt(value -> value.length() + 1)
                .average()
                .orElse(column.category() == 'N' ? 8 : WIDTH);
  }
}
