package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.sizes.ColumnStatistics;
import io.github.planfacts.server.sizes.SizeFile;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;

/**
 * Finds out whether a plan depends on which value of a column is asked for, where the values were
 * withheld. The statement is planned again as if every value were the most common, and the rarest.
 */
record SkewedColumns(BaseConnection connection, SizeFile file, List<Layout.Column> columns) {
  /** A value this many times as common or as rare as the typical one may get another plan. */
  private static final double SKEW = 5;

  private static final int MOST_SKEWED = 5;

  private static final String SET_DISTINCT =
      "UPDATE pg_statistic SET stadistinct = ?, stakind1 = 0 WHERE starelid = ANY (?::oid[]) AND staattnum = (SELECT attnum FROM pg_attribute WHERE attrelid = starelid AND attname = ?) RETURNING 1";

  List<String> notesOn(Plan plan, Sizing.Replanner replanner) throws SQLException {
    List<String> all = new ArrayList<>();
    for (List<Layout.Column> skewed : skewedIn(plan)) {
      Layout.Column column = skewed.get(0);
      double most = column.statistics().frequencies().get(0);
      Object oids = skewed.stream().map(Layout.Column::oid).toArray(Long[]::new);
      for (double share : List.of(most, rarest(column))) {
        double distinct = Math.max(1, (1 - column.statistics().nulls()) / share);
        String shape =
            replanner.shapeAfter(
                () -> Jdbc.texts(connection, SET_DISTINCT, distinct, oids, column.name()));
        if (!shape.equals(plan.shape())) {
          all.add(
              "The plan is for a typical value of %s.%s, and depends on which: that column is skewed, and a value in %s%% of the rows gets another. Export with planfacts.keep to let its values out."
                  .formatted(column.relation(), column.name(), Text.significant(100 * share, 2)));
          break;
        }
      }
    }
    return all;
  }

  /**
   * The skewed columns that the plan compares and whose values are unknown, each with its twins in
   * other partitions.
   */
  private List<List<Layout.Column>> skewedIn(Plan plan) {
    Set<List<String>> compared =
        plan.nodes().stream()
            .flatMap(
                node ->
                    node.scanClauses().stream()
                        .filter(
                            clause ->
                                clause.operator().startsWith("=")
                                    && !clause.tree().hasUnknownValue())
                        .flatMap(clause -> clause.tree().columns())
                        .map(column -> List.of(node.relation().orElse(""), column)))
            .collect(Collectors.toSet());
    Map<String, List<Layout.Column>> byName = new TreeMap<>();
    for (Layout.Column column : columns) {
      Optional<ColumnStatistics> told =
          Optional.ofNullable(
                  file.columns().get(new SizeFile.Column(column.relation(), column.name(), false)))
              .filter(known -> !known.hasValues() && !known.frequencies().isEmpty());
      if (told.isPresent()
          && !column.withChildren()
          && compared.contains(List.of(column.relation().name(), column.name()))) {
        Layout.Column original = column.with(told.get());
        double typical = (1 - told.get().nulls()) / told.get().distinctAmong(column.rows());
        if (told.get().frequencies().get(0) >= SKEW * typical
            || SKEW * rarest(original) <= typical) {
          byName.computeIfAbsent(column.name(), any -> new ArrayList<>()).add(original);
        }
      }
    }
    return byName.values().stream().limit(MOST_SKEWED).toList();
  }

  /** The share of the least common value, as far as the frequencies tell. */
  private static double rarest(Layout.Column column) {
    ColumnStatistics own = column.statistics();
    double others = own.distinctAmong(column.rows()) - own.frequencies().size();
    double left = 1 - own.nulls() - own.frequencies().stream().mapToDouble(share -> share).sum();
    return Math.max(
        1 / column.rows(), others >= 1 ? left / others : Collections.min(own.frequencies()));
  }
}
