package io.github.planfacts.audit.waste;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One test that a row of the scanned table has to pass.
 *
 * @param operator as it would read with the key on the left
 * @param share the share of the rows that pass it, or 0 if that is not known
 */
public record Criterion(
    Clause clause,
    Place place,
    Kind kind,
    Optional<Key> key,
    String operator,
    Optional<Clause> value,
    double share) {
  public static final String NULL_SAFE_EQUALITY = "IS NOT DISTINCT FROM";

  private static final Pattern COLLATED = Pattern.compile("([<=>]+) (COLLATE .+)");

  private static final Map<String, String> COMMUTED =
      Map.of("<", ">", ">", "<", "<=", ">=", ">=", "<=", "@>", "<@", "<@", "@>", "= ANY", "ANY =");

  /** Where the plan tests it. */
  public enum Place {
    /** It bounds the search of an index. */
    INDEX,
    /** It is an index's condition too, but is tested on every entry that the search passes. */
    INDEX_ENTRIES,
    FILTER,
    JOIN
  }

  /** Which kind of index could serve it. */
  public enum Kind {
    EQUALITY,
    RANGE,
    PATTERN,
    CONTAINMENT,
    /** A boolean column, or a test for null values. It suits the predicate of a partial index. */
    FLAG,
    OR,
    OTHER
  }

  public static Criterion of(Clause clause, Place place, TableFacts table) {
    List<Clause> operands = clause.operands();
    List<Clause> own = operands.stream().filter(operand -> operand.tree().hasColumn()).toList();
    String operator = clause.operator();
    if (operator.equals("OR")) {
      return keyless(clause, place, Kind.OR);
    }
    if (clause.unwrapped().isPresent()) {
      return keyless(clause, place, Kind.OTHER);
    }
    if (clause.tree() instanceof Expression.Column) {
      return new Criterion(
          clause, place, Kind.FLAG, Optional.of(Key.of(clause, table)), "", Optional.empty(), 0);
    }
    if (clause.tree() instanceof Expression.Call call && call.isSpatial()) {
      Optional<Key> key = Key.ofShapes(call, table);
      return new Criterion(
          clause,
          place,
          key.isPresent() ? Kind.CONTAINMENT : Kind.OTHER,
          key,
          "&&",
          Optional.empty(),
          0);
    }
    if (own.size() != 1
        || operands.size() > 2
        || (own.get(0).tree().hasUnknownValue() && !operator.equals("NOT"))) {
      return keyless(clause, place, Kind.OTHER);
    }
    if (operator.equals("NOT") && own.get(0).operator().equals("IS DISTINCT FROM")) {
      Criterion inner = of(own.get(0).conjuncts().get(0), place, table);
      return new Criterion(
          clause, place, Kind.OTHER, inner.key(), NULL_SAFE_EQUALITY, inner.value(), 0);
    }
    Key key = Key.of(own.get(0), table);
    if (operands.size() == 1) {
      return operator.equals("NOT") && !key.isColumn()
          ? keyless(clause, place, Kind.OTHER)
          : new Criterion(
              clause, place, Kind.FLAG, Optional.of(key), operator, Optional.empty(), 0);
    }
    boolean onLeft = operands.get(0).tree().hasColumn();
    Matcher collated = COLLATED.matcher(operator);
    if (collated.matches()) {
      operator = collated.group(1);
      key =
          new Key(
              new Expression.Operation(collated.group(2), List.of(key.tree())),
              key.sql() + " " + collated.group(2));
    }
    String reading = onLeft ? operator : COMMUTED.getOrDefault(operator, operator);
    Kind kind = kindOf(reading);
    return new Criterion(
        clause,
        place,
        kind == Kind.PATTERN && !onLeft ? Kind.OTHER : kind,
        Optional.of(key),
        reading,
        Optional.of(operands.get(onLeft ? 1 : 0)),
        0);
  }

  private static Criterion keyless(Clause clause, Place place, Kind kind) {
    return new Criterion(
        clause, place, kind, Optional.empty(), clause.operator(), Optional.empty(), 0);
  }

  private static Kind kindOf(String operator) {
    return switch (operator.replaceFirst(" ANY$", "")) {
      case "=" -> Kind.EQUALITY;
      case "<", "<=", ">", ">=" -> Kind.RANGE;
      case "~~", "~~*", "~", "~*", "^@", "%" -> Kind.PATTERN;
      case "@>", "<@", "&&", "?", "?|", "?&", "@@", "@?", "<<", "<<=", ">>", ">>=" ->
          Kind.CONTAINMENT;
      default -> Kind.OTHER;
    };
  }

  public Criterion withShare(double known) {
    return new Criterion(clause, place, kind, key, operator, value, known);
  }

  public Criterion at(Place other) {
    return new Criterion(clause, other, kind, key, operator, value, share);
  }

  /** Whether it leaves a B-tree free to search, or to give in order, its next key. */
  public boolean pinsItsKey() {
    return kind == Kind.EQUALITY || (kind == Kind.FLAG && !operator.equals("IS NOT NULL"));
  }

  public boolean suitsBtree() {
    return kind == Kind.EQUALITY || kind == Kind.RANGE || kind == Kind.FLAG;
  }

  public boolean isOnColumn() {
    return key.filter(Key::isColumn).isPresent();
  }

  /** The tests of each of its alternatives, if it is an OR. */
  public List<List<Criterion>> branches(TableFacts table) {
    return kind != Kind.OR
        ? List.of()
        : clause.operands().stream()
            .map(branch -> branch.conjuncts().stream().map(part -> of(part, place, table)).toList())
            .toList();
  }

  /** Its SQL, short enough for a message. */
  public String text() {
    return Text.brief(clause.sql(), 160);
  }
}
