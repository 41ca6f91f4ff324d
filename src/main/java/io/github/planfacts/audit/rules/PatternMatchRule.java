package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;

/**
 * A B-tree serves a pattern only by a known prefix, with its case, and only if it is sorted by
 * bytes.
 */
final class PatternMatchRule implements Rule {
  private static final String TRIGRAMS = "; a trigram index (pg_trgm) can";

  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    for (Criterion test : scan.decisive()) {
      List<Criterion> patterns = patternsOf(test, scan);
      Optional<String> why =
          patterns.stream().flatMap(pattern -> why(pattern, scan).stream()).findFirst();
      if (why.isPresent()) {
        Optional<String> advice =
            patterns.stream()
                .filter(PatternMatchRule::isUnknown)
                .findFirst()
                .map(
                    pattern ->
                        "Compare %s with the two ends of the prefix's range, or write the pattern into the SQL"
                            .formatted(pattern.key().orElseThrow().sql()));
        return Optional.of(
            new Diagnosis(
                Cause.PATTERN_MATCH,
                why.get(),
                test.kind() == Criterion.Kind.OR
                    ? OrConditionRule.indexesForBranches(test, scan)
                    : indexesFor(test, scan),
                advice));
      }
    }
    return Optional.empty();
  }

  /** A pattern, or an OR of nothing but patterns, as a search box gives. */
  private static List<Criterion> patternsOf(Criterion test, TableScan scan) {
    List<Criterion> parts =
        test.kind() == Criterion.Kind.OR
            ? test.branches(scan.table()).stream().flatMap(List::stream).toList()
            : List.of(test);
    return parts.stream().allMatch(part -> part.kind() == Criterion.Kind.PATTERN)
        ? parts
        : List.of();
  }

  static List<Candidate> indexesFor(Criterion test, TableScan scan) {
    Key key = test.key().orElseThrow();
    IndexCandidates candidates = new IndexCandidates(scan);
    if (!hasPrefix(test) || candidates.isLong(key.sql())) {
      return candidates
          .using("gin", key.sql() + " gin_trgm_ops")
          .map(index -> index.after("CREATE EXTENSION IF NOT EXISTS pg_trgm"))
          .stream()
          .toList();
    }
    boolean padded =
        key.isColumn()
            && scan.column(key).filter(column -> column.type().equals("character")).isPresent();
    return candidates.endingWith(
        key.sql()
            + (sortsByBytes(key, scan)
                ? ""
                : padded ? " bpchar_pattern_ops" : " text_pattern_ops"));
  }

  /** Empty for a prefix that a plain index would serve, or that one of the table's does. */
  private static Optional<String> why(Criterion test, TableScan scan) {
    Key key = test.key().orElseThrow();
    Optional<String> btree =
        scan.indexOn(key).filter(TableFacts.Index::isBtree).map(TableFacts.Index::name);
    String subject =
        btree.map(name -> name + " is a B-tree, which").orElse("a B-tree on " + key.sql());
    if (test.operator().contains("*")) {
      return Optional.of(subject + " cannot serve a pattern that ignores case" + TRIGRAMS);
    }
    if (isUnknown(test)) {
      return Optional.of(
          btree.orElse("a B-tree")
              + " serves only a pattern whose prefix is known when the plan is made, and "
              + (test.place() == Criterion.Place.JOIN
                  ? "that of another table's row is not"
                  : "in a generic plan that of a bind is not"));
    }
    if (!hasPrefix(test)) {
      return Optional.of(
          subject + " cannot serve a pattern that starts with a wildcard" + TRIGRAMS);
    }
    boolean served =
        scan.validIndexes()
            .filter(index -> scan.canSearch(index, key))
            .anyMatch(
                index ->
                    index
                        .definition()
                        .keyDefinitions()
                        .get(scan.position(index, key))
                        .matches(".*(_pattern_ops|COLLATE \"(C|POSIX)\").*"));
    return served || sortsByBytes(key, scan)
        ? Optional.empty()
        : Optional.of(
            "%s is sorted by a language's collation, so it cannot serve a pattern; index %s with text_pattern_ops"
                .formatted(btree.orElse("a plain index"), key.sql()));
  }

  private static boolean isUnknown(Criterion test) {
    return test.value().filter(value -> value.tree().hasUnknownValue()).isPresent();
  }

  private static boolean hasPrefix(Criterion test) {
    String start =
        switch (test.operator()) {
          case "~~" -> "'[^%_]";
          case "~" -> "'\\^[\\w /-]";
          case "^@" -> "'";
          default -> "";
        };
    return !start.isEmpty()
        && test.value()
            .map(value -> value.tree().uncast())
            .filter(
                value ->
                    value instanceof Expression.Constant pattern
                        && pattern.text().matches("(?s)" + start + ".*"))
            .isPresent();
  }

  private static boolean sortsByBytes(Key key, TableScan scan) {
    return scan.column(key)
        .filter(
            column ->
                column.sortsByBytes()
                    && (key.isColumn() || column.type().matches("text|character.*")))
        .isPresent();
  }
}
