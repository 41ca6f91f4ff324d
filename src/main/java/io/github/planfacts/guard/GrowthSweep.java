package io.github.planfacts.guard;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Plans a statement over ever larger tables, and finds where its plan and its claim give way. */
final class GrowthSweep {
  private static final double PRECISION = 1.02;
  private static final int TABLES_NAMED = 3;

  private final Function<Sql, Plan> planner;
  private final Sql sql;
  private final List<String> tables;
  private final List<Relation> today;
  private final double most;
  private final Map<Double, Plan> plans = new HashMap<>();

  /** The planner must record nothing. Without names, every scanned table that has rows grows. */
  GrowthSweep(Function<Sql, Plan> planner, Sql sql, List<String> named, double most) {
    this.planner = planner;
    this.sql = sql;
    this.most = most;
    this.today = scanned(planner.apply(sql));
    this.tables =
        named.isEmpty()
            ? today.stream().filter(table -> table.rows() > 0).map(Relation::quoted).toList()
            : named;
    if (tables.isEmpty()) {
      throw new SetupException(
          "The plan scans no table that has rows by its statistics, so nothing can grow.");
    }
    named.forEach(this::requireScanned);
  }

  /** A table that the plan never reads could grow for ever, and prove nothing. */
  private void requireScanned(String table) {
    if (largestGrown(planner.apply(grown(List.of(table), 2))).isEmpty()) {
      throw new SetupException(
          "The plan reads no rows of %s, so its growth would prove nothing. Name a table that the plan scans."
              .formatted(table));
    }
  }

  Growth judge(Predicate<Plan> claim, EvidenceListener listener) {
    String shape = planAt(1).shape();
    OptionalDouble changes = first(plan -> !plan.shape().equals(shape));
    OptionalDouble fails = first(claim.negate());
    List<String> lines = new ArrayList<>();
    lines.add(
        Fact.name(
            sql.name(),
            "An estimate, from today's statistics with more rows in " + named(tables) + "."));
    List<String> empty =
        today.stream().filter(table -> table.rows() <= 0).map(Relation::name).toList();
    if (!empty.isEmpty()) {
      lines.add("What is empty or was never analyzed stays so: " + named(empty) + ".");
    }
    TreeSet<Double> shown = new TreeSet<>(List.of(most));
    DoubleStream.iterate(1, size -> size < most, size -> size * 10).forEach(shown::add);
    changes.ifPresent(shown::add);
    fails.ifPresent(shown::add);
    String before = "";
    for (double size : shown) {
      Plan plan = planAt(size);
      boolean same = plan.shape().equals(before);
      lines.add(
          "At %s the claim %s, with %s"
              .formatted(
                  describe(size),
                  claim.test(plan) ? "holds" : "is broken",
                  same ? "that plan." : "this plan:\n" + Guard.brief(plan.shape())));
      before = plan.shape();
      if (!same) {
        listener.onPlan(plan);
      }
    }
    String text = String.join("\n", lines);
    listener.onNote(text);
    listener.onFact(estimate("the plan changes", changes));
    listener.onFact(estimate("the claim breaks", fails));
    return new Growth(changes, fails, text);
  }

  /** Such as "6.8 times the size (6,800,000 rows in orders)". */
  String describe(double size) {
    return size == 1
        ? "today's size"
        : times(size)
            + " times the size"
            + largestGrown(planAt(size))
                .map(
                    table -> " (%s rows in %s)".formatted(Text.grouped(table.rows()), table.name()))
                .orElse("");
  }

  /** Tries 1, 2, 5, 10, 20 and so on, and then halves the step in which it happened. */
  private OptionalDouble first(Predicate<Plan> happened) {
    double below = 1;
    double above = 1;
    for (int step = 0; !happened.test(planAt(above)); step++) {
      if (above >= most) {
        return OptionalDouble.empty();
      }
      below = above;
      above = Math.min(most, above * (step % 3 == 1 ? 2.5 : 2));
    }
    while (above / below > PRECISION) {
      double middle = Double.parseDouble(times(Math.sqrt(above * below)));
      if (happened.test(planAt(middle))) {
        above = middle;
      } else {
        below = middle;
      }
    }
    return OptionalDouble.of(above);
  }

  private Plan planAt(double size) {
    return plans.computeIfAbsent(size, key -> planner.apply(grown(tables, size)));
  }

  private Sql grown(List<String> some, double size) {
    Sql grown = Guard.named(sql, "estimate at " + times(size) + "x");
    for (String table : some) {
      grown = grown.afterGrowth(table, size);
    }
    return grown;
  }

  private Optional<Relation> largestGrown(Plan plan) {
    Map<String, Double> rowsToday =
        today.stream().collect(Collectors.toMap(Relation::quoted, Relation::rows));
    return scanned(plan).stream()
        .filter(table -> table.rows() > rowsToday.getOrDefault(table.quoted(), Double.MAX_VALUE))
        .max(Comparator.comparingDouble(Relation::rows));
  }

  private static List<Relation> scanned(Plan plan) {
    Set<String> keys =
        plan.nodes().stream()
            .filter(node -> node.scansTable() && !node.is(NodeKind.FOREIGN_SCAN))
            .map(node -> Name.of(node).quoted())
            .collect(Collectors.toSet());
    return plan.origin().map(origin -> origin.facts().relations()).orElse(List.of()).stream()
        .filter(relation -> keys.contains(relation.quoted()))
        .toList();
  }

  private Fact estimate(String what, OptionalDouble size) {
    return Fact.reported(
        Fact.name(sql.name(), "estimated growth at which " + what),
        size.isPresent() ? times(size.getAsDouble()) : "",
        "x",
        size.isPresent() ? "" : "none up to " + times(most));
  }

  private static String named(List<String> some) {
    int more = some.size() - TABLES_NAMED;
    return some.stream()
        .limit(TABLES_NAMED)
        .map(table -> table.replace("\"", ""))
        .collect(Collectors.joining(", ", "", more > 0 ? " and " + more + " more" : ""));
  }

  static String times(double size) {
    return Text.significant(size, 3);
  }
}
