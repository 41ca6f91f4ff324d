package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.PlanNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the likeliest reason why a scan uses no index. */
record MissedIndex(
    PlanNode scan, Origin.Relation table, List<Origin.Index> indexes, boolean seqScansOff) {
  private static final int SMALL_TABLE_PAGES = 10;

  Optional<String> cause() {
    return first(this::cast)
        .or(() -> first(this::invalid))
        .or(
            () ->
                seqScansOff
                    ? first(this::unmatchedPartial).or(this::noUsableIndex)
                    : Optional.empty())
        .or(this::statistics)
        .or(() -> first(this::unmatchedPartial))
        .or(this::noIndexOnFilter);
  }

  private Optional<String> first(Function<Origin.Index, Optional<String>> cause) {
    return indexes.stream().flatMap(index -> cause.apply(index).stream()).findFirst();
  }

  private String filter() {
    return Lookups.bare(scan.text("Filter").orElse(""), scan, false);
  }

  private Matcher inFilter(String column, String followedBy) {
    return Lookups.start(column, followedBy).matcher(filter());
  }

  private boolean leadsFilter(Origin.Index index) {
    return !index.column().isEmpty() && inFilter(index.column(), "").find();
  }

  /** A varchar is always shown as cast to text, which costs it no index. */
  private Optional<String> cast(Origin.Index index) {
    Matcher cast = inFilter(index.column(), "\\)::([a-z][a-z0-9_ ]*[a-z0-9])");
    return !index.column().isEmpty()
            && cast.find()
            && !(index.type().equals("character varying") && cast.group(1).equals("text"))
        ? Optional.of(
            "%s is cast from %s to %s, which %s cannot serve; if %3$s is the bind's type, give it the column's"
                .formatted(index.column(), index.type(), cast.group(1), index.name()))
        : Optional.empty();
  }

  private Optional<String> invalid(Origin.Index index) {
    return !index.valid() && leadsFilter(index)
        ? Optional.of(
            index.name()
                + " is invalid, as a failed CREATE INDEX CONCURRENTLY leaves it; run REINDEX")
        : Optional.empty();
  }

  private Optional<String> unmatchedPartial(Origin.Index index) {
    boolean aboutThisFilter =
        leadsFilter(index)
            || Pattern.compile("\\((\\w+|\"[^\"]+\")")
                .matcher(Lookups.bare(index.predicate(), scan, false))
                .results()
                .anyMatch(word -> inFilter(word.group(1), "").find());
    boolean spelledOut =
        Lookups.bare(scan.text("Filter").orElse(""), scan, true).contains(index.predicate());
    return !spelledOut && aboutThisFilter && scan.index().filter(index.name()::equals).isEmpty()
        ? Optional.of(
            "%s holds only rows where %s, which the filter must prove%s"
                .formatted(
                    index.name(),
                    Text.brief(index.predicate(), 200),
                    filter().matches("(?s).*\\$\\d.*")
                        ? "; in a generic plan, a bind proves nothing"
                        : ""))
        : Optional.empty();
  }

  private Optional<String> noUsableIndex() {
    return Optional.of(
        table.name() + " has no usable index: it is read whole even with enable_seqscan=off");
  }

  private Optional<String> statistics() {
    if (!table.analyzed()) {
      return Optional.of("the planner has no statistics; run ANALYZE " + table.name());
    }
    return table.pages() < SMALL_TABLE_PAGES
        ? Optional.of(table.name() + " is so small that reading it whole is cheapest")
        : Optional.empty();
  }

  private Optional<String> noIndexOnFilter() {
    return !filter().isEmpty()
            && indexes.stream().noneMatch(index -> index.column().isEmpty() || leadsFilter(index))
        ? Optional.of(
            "no index of " + table.name() + " starts with a column that the filter compares")
        : Optional.empty();
  }
}
