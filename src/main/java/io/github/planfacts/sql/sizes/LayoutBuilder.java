package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.server.sizes.ColumnStatistics;
import io.github.planfacts.server.sizes.RelationSize;
import io.github.planfacts.server.sizes.SizeFile;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes each figure from the file if that has it, and otherwise assumes it. */
final class LayoutBuilder {
  private static final int NAMES_SHOWN = 8;
  private static final String NO_STATISTICS =
      "The file has no statistics for %s, so they are assumed.";

  private final Optional<SizeFile> file;
  private final DataShape shape;
  private final AssumedRows assumedRows;
  private final RowsAtHand atHand;

  private final Map<Long, RelationSize> sizes = new HashMap<>();
  private final List<Layout.Column> columns = new ArrayList<>();
  private final Map<Name, Guess> guesses = new HashMap<>();
  private final Map<String, Set<String>> namesByNote = new LinkedHashMap<>();

  LayoutBuilder(SizeSource source, AssumedRows assumedRows, RowsAtHand atHand) {
    this.file = source.file();
    this.shape = source.shape().orElse(new DataShape(List.of(), false));
    this.assumedRows = assumedRows;
    this.atHand = atHand;
  }

  Layout of(List<TestTable> tables) throws SQLException {
    for (TestTable table : tables) {
      add(table);
    }
    List<String> notes = new ArrayList<>();
    namesByNote.forEach(
        (note, names) ->
            notes.add(
                note.formatted(
                    names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "))
                        + (names.size() > NAMES_SHOWN
                            ? " and " + (names.size() - NAMES_SHOWN) + " more"
                            : ""))));
    return new Layout(sizes, columns, guesses, notes);
  }

  private void add(TestTable table) throws SQLException {
    Optional<RelationSize> told = told(table.name());
    double rows =
        told.filter(size -> size.rows() >= 0).isPresent() ? told.get().rows() : untoldRows(table);
    if (told.isEmpty()) {
      assumedRows.guess(table.root()).ifPresent(guess -> guesses.put(table.root().name(), guess));
      String kind =
          assumedRows.of(table.root()) < AssumedRows.LARGE
              ? "small"
              : "large, at " + Text.grouped(AssumedRows.LARGE) + " rows";
      if (file.isPresent()) {
        note("The file lacks the table %s, so its size and statistics are assumed.", table.name());
      } else {
        note("Assumed to be " + kind + ": %s.", table.root().name());
      }
    }
    for (TestTable.Column column : table.columns()) {
      if (table.holdsRows()) {
        add(table, column, false, rows);
      }
      if (table.hasChildren()) {
        add(table, column, true, rows);
      }
    }
    if (table.holdsRows()) {
      sizes.put(table.oid(), told.orElse(RelationSize.ofRows(rows)));
      table.indexes().forEach(index -> add(table, index, rows));
    }
  }

  private double untoldRows(TestTable table) throws SQLException {
    OptionalDouble likeOthers =
        file.isPresent() && table.parent().isPresent()
            ? file.get().rowsOfAPartition(table.parent().get())
            : OptionalDouble.empty();
    return likeOthers.isPresent() ? Math.rint(likeOthers.getAsDouble()) : assumedRows.of(table);
  }

  private void add(TestTable table, TestTable.Column column, boolean withChildren, double rows)
      throws SQLException {
    Optional<ColumnStatistics> told =
        told(new SizeFile.Column(table.name(), column.name(), withChildren));
    ColumnStatistics statistics;
    Optional<Guess> guess = Optional.empty();
    if (told.isPresent()) {
      statistics =
          told.get().hasValues() ? told.get() : assumed(table, column, rows).withValues(told.get());
    } else {
      AssumedColumn assumed = assumed(table, column, Math.max(1, rows));
      statistics = assumed.statistics();
      guess = Optional.of(assumed.guess());
      // ANALYZE leaves no statistics for an empty table, and autovacuum none for a parent.
      if (told(table.name()).isPresent() && rows > 0 && !withChildren) {
        note(NO_STATISTICS, table.name() + "." + column.name());
      }
    }
    Optional<DataShape.Kind> kind = shape.of(table.root().name(), column.name());
    if (rows > 0) {
      columns.add(
          new Layout.Column(
              table.oid(),
              table.name(),
              column.number(),
              column.name(),
              withChildren,
              rows,
              SpatialStatistics.addTo(
                  kind.isPresent() ? reshaped(statistics, kind.get()) : statistics, column, rows),
              guess.filter(any -> kind.isEmpty()),
              told.filter(ColumnStatistics::hasValues).isPresent()
                  ? RowsAtHand.Sample.NONE
                  : atHand.of(table, column)));
    }
  }

  /**
   * No comparison passes a null, so nulls make any searched value or range rare, whichever it is.
   */
  private static ColumnStatistics reshaped(ColumnStatistics likeliest, DataShape.Kind kind) {
    double rare = Guess.RARE.figure();
    return switch (kind) {
      case RARE -> ColumnStatistics.of(1 - rare, likeliest.width(), 1);
      case RARELY_NULL -> ColumnStatistics.of(rare, likeliest.width(), likeliest.distinct());
      case RARELY_FALSE ->
          ColumnStatistics.of(0, likeliest.width(), 2).withCommonValue("t", 1 - rare);
      case CROWDED -> ColumnStatistics.of(0, likeliest.width(), Guess.CROWDED.figure());
      case FEW_GROUPS -> ColumnStatistics.of(0, likeliest.width(), Guess.FEW_GROUPS.figure());
      case DEPENDENT -> ColumnStatistics.of(0, likeliest.width(), 1);
      default -> likeliest;
    };
  }

  /** The share of a table's rows that one of its indexes holds, if that is not left to a guess. */
  private OptionalDouble shareHeld(TestTable table, TestTable.Index index, double rows) {
    return shape.has(DataShape.Kind.NONE_LEFT, table.root().name()) && !index.predicate().isEmpty()
        ? OptionalDouble.of(0.5)
        : told(index.name()).filter(size -> size.rows() >= 0).stream()
            .mapToDouble(size -> Math.min(1, size.rows() / rows))
            .findFirst();
  }

  private AssumedColumn assumed(TestTable table, TestTable.Column column, double rows)
      throws SQLException {
    List<Predicates.Share> shares =
        table.indexes().stream()
            .flatMap(index -> Predicates.shares(index.predicate(), shareHeld(table, index, rows)))
            .filter(share -> share.column().equals(column.name()))
            .toList();
    return new AssumedColumn(
        table,
        column,
        atHand.of(table, column),
        rows,
        table.root().oid() == table.oid() ? rows : Math.max(rows, rowsOf(table.root())),
        column.parent().isPresent()
            ? OptionalDouble.of(rowsOf(column.parent().get()))
            : OptionalDouble.empty(),
        shares);
  }

  private double rowsOf(TestTable.Outline table) throws SQLException {
    Optional<RelationSize> told = told(table.name()).filter(size -> size.rows() >= 0);
    return told.isPresent() ? told.get().rows() : assumedRows.of(table);
  }

  private void add(TestTable table, TestTable.Index index, double rows) {
    Name name =
        file.filter(known -> !known.relations().containsKey(index.name()))
            .map(known -> known.indexesByShape().get(table.shapeOf(index)))
            .orElse(index.name());
    Optional<RelationSize> told = told(name);
    index.expressions().forEach(expression -> add(table, index, expression, rows));
    if (told.isEmpty() && told(table.name()).isPresent()) {
      note("The file lacks the index %s, so its size is assumed.", index.name());
    }
    double entries =
        Math.ceil(
            rows * shareHeld(table, index, rows).orElse(Predicates.passing(index.predicate())));
    sizes.put(index.oid(), told.orElse(RelationSize.ofRows(entries)));
  }

  /** PostgreSQL shows the statistics of an index's expression only to its owner. */
  private void add(
      TestTable table, TestTable.Index index, TestTable.Column expression, double rows) {
    Optional<ColumnStatistics> told =
        told(new SizeFile.Column(index.name(), String.valueOf(expression.number()), false));

    AssumedColumn assumed =
        new AssumedColumn(
            table,
            expression.nameless(),
            RowsAtHand.Sample.NONE,
            Math.max(1, rows),
            Math.max(1, rows),
            OptionalDouble.empty(),
            List.of());
    ColumnStatistics statistics =
        told.map(known -> known.hasValues() ? known : assumed.withValues(known))
            .orElseGet(assumed::statistics);
    if (told.isEmpty() && told(index.name()).isPresent() && rows > 0) {
      note(NO_STATISTICS, "the expression of " + index.name());
    }
    columns.add(
        new Layout.Column(
            index.oid(),
            index.name(),
            expression.number(),
            expression.name(),
            false,
            rows,
            SpatialStatistics.addTo(statistics, expression, rows),
            Optional.empty(),
            RowsAtHand.Sample.NONE));
  }

  private Optional<RelationSize> told(Name name) {
    return file.map(known -> known.relations().get(name));
  }

  private Optional<ColumnStatistics> told(SizeFile.Column column) {
    return file.map(known -> known.columns().get(column));
  }

  private void note(String sentence, Object name) {
    namesByNote.computeIfAbsent(sentence, any -> new LinkedHashSet<>()).add(name.toString());
  }
}
