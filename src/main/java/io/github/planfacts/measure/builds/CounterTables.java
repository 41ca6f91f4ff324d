package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.instructions.Profile;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** The tables of what is the same on every machine: results, plans, buffers and instructions. */
final class CounterTables {
  private static final String BUFFERS_LEGEND =
      "A result is the rows in any order, and what a commit leaves in the tables. A plan is its nodes, tables, indexes and planned workers. WAL and kB are EXPLAIN's figures for one run, and are not judged.";
  private static final String LEGEND =
      "Instructions are counted by callgrind in single-user mode, in the executor and in the planner, without the commit. A first run also fills the caches, and is not judged.";
  private static final String FUNCTIONS_LEGEND =
      "These are the functions whose own instructions changed most, in a warm run. One without a count did not run, or is inlined or stripped.";
  private static final int MOST_FUNCTIONS = 8;

  /** A function is listed if its change is this share of the statement's instructions. */
  private static final double LEAST_SHARE = 0.001;

  /** A build repeats a function's count no closer than this. */
  private static final int LEAST_INSTRUCTIONS = 1_000;

  private CounterTables() {}

  static String buffers(List<QueryResult> queries) {
    Table table = new Table(List.of("buffers", "baseline", "candidate", "result", "plan"));
    StringBuilder details = new StringBuilder();
    for (QueryResult query : queries) {
      Behaviour observed = query.observed();
      List<String> buffers = figures(observed, Plan::buffers);
      String plan =
          observed.plans().isEmpty()
              ? "-"
              : observed.planDifference().isEmpty() ? "same" : "DIFFERS";
      table.add(
          List.of(query.name(), buffers.get(0), buffers.get(1), observed.rows().reading(), plan));
      List<String> spilled = figures(observed, Plan::tempBlocks);
      if (!spilled.equals(List.of("0", "0"))) {
        addIfAsked(table, "(temp blocks)", spilled);
      }
      addIfAsked(table, "(WAL bytes)", figures(observed, Plan::walBytes));
      addIfAsked(table, "(planning kB)", figures(observed, Plan::planningKilobytes));
      addIfAsked(table, "(output kB)", figures(observed, Plan::outputKilobytes));
      observed
          .rows()
          .difference()
          .ifPresent(
              rows ->
                  details.append(
                      "\n" + query.name() + ":\n" + Mail.paragraph(Passwords.masked(rows))));
      observed
          .planDifference()
          .ifPresent(diff -> details.append("\n" + query.name() + ":\n" + diff + "\n"));
    }
    return table.isEmpty()
        ? ""
        : table.text(Mail.WIDTH) + details + "\n" + Mail.paragraph(BUFFERS_LEGEND);
  }

  private static List<String> figures(Behaviour observed, Function<Plan, OptionalLong> figure) {
    return observed
        .plans()
        .map(
            plans ->
                Stream.of(plans.baseline(), plans.candidate())
                    .map(figure)
                    .map(CounterTables::grouped)
                    .toList())
        .orElse(List.of("-", "-"));
  }

  private static void addIfAsked(Table table, String name, List<String> figures) {
    if (!figures.equals(List.of("-", "-"))) {
      table.add(List.of(name, figures.get(0), figures.get(1), "", ""));
    }
  }

  static String instructions(List<QueryResult> queries) {
    Table table = new Table(List.of("instructions", "baseline", "candidate", "change"));
    for (QueryResult query : queries) {
      query
          .instructions()
          .ifPresent(
              counts -> {
                table.add(countRow(query.name(), counts.ofRun(1, Profile::execution)));
                if (counts.ofRun(0, Profile::execution).get(0).isPresent()) {
                  table.add(countRow("(first run)", counts.ofRun(0, Profile::execution)));
                }
                table.add(countRow("(planning)", counts.ofRun(1, Profile::planning)));
                table.add(countRow("(first planning)", counts.ofRun(0, Profile::planning)));
              });
    }
    return table.isEmpty() ? "" : table.text(Mail.WIDTH) + "\n" + Mail.paragraph(LEGEND);
  }

  private static List<String> countRow(String name, List<OptionalLong> counts) {
    OptionalLong before = counts.get(0);
    OptionalLong after = counts.get(1);
    return List.of(
        name,
        grouped(before),
        grouped(after),
        before.isPresent() && after.isPresent()
            ? String.format(
                Locale.ROOT,
                "%+.3f%%",
                100 * ((double) after.getAsLong() / (double) before.getAsLong() - 1))
            : "-");
  }

  static String functions(List<QueryResult> queries) {
    Table table = new Table(List.of("instructions by function", "baseline", "candidate", "change"));
    for (QueryResult query : queries) {
      query
          .instructions()
          .ifPresent(
              counts -> {
                FunctionFigures functions = byFunction(counts);
                double least =
                    Math.max(
                        LEAST_INSTRUCTIONS,
                        LEAST_SHARE * (double) counts.ofRun(1, Profile::total).get(0));
                List<String> changed =
                    functions.changed().stream()
                        .filter(name -> Math.abs(functions.growth(name)) >= least)
                        .limit(MOST_FUNCTIONS)
                        .toList();
                if (!changed.isEmpty()) {
                  table.add(List.of(query.name() + ":", "", "", ""));
                }
                for (String name : changed) {
                  List<String> row = new ArrayList<>(functions.row(name, Text::grouped));
                  row.add(String.format(Locale.ROOT, "%+,d", functions.growth(name)));
                  table.add(row);
                }
              });
    }
    if (table.isEmpty()) {
      return queries.stream().allMatch(query -> query.instructions().isEmpty())
          ? ""
          : "No function's instructions changed by a thousandth of a statement's.\n";
    }
    return table.text(Mail.WIDTH) + "\n" + Mail.paragraph(FUNCTIONS_LEGEND);
  }

  /** Every function whose count differs, for each statement. */
  static String functionsCsv(List<QueryResult> queries) {
    StringBuilder csv =
        new StringBuilder(Csv.row("statement", "function", "baseline", "candidate"));
    for (QueryResult query : queries) {
      query
          .instructions()
          .map(CounterTables::byFunction)
          .ifPresent(
              functions ->
                  functions
                      .changed()
                      .forEach(
                          name ->
                              csv.append(
                                  Csv.row(
                                      query.name(),
                                      name,
                                      functions.baseline().getOrDefault(name, 0L),
                                      functions.candidate().getOrDefault(name, 0L)))));
    }
    return csv.toString();
  }

  private static FunctionFigures byFunction(QueryResult.Counts counts) {
    List<Map<String, Long>> both = counts.ofRun(1, Profile::byFunction);
    return new FunctionFigures(both.get(0), both.get(1));
  }

  private static String grouped(OptionalLong figure) {
    return figure.isPresent() ? Text.grouped(figure.getAsLong()) : "-";
  }
}
