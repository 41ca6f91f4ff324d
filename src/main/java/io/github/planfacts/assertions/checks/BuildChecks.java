package io.github.planfacts.assertions.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.measure.builds.Behaviour;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.sql.Instructions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Judges claims about a statement on two builds. */
public final class BuildChecks {
  /** Code layout alone moves a time by several percent, so this gate is wide. */
  public static final double MOST_TIME = 1.25;

  private static final double MOST_INSTRUCTIONS_PERCENT = 102;

  /** Equal servers differ by up to this, as when one of them has to start a page of WAL. */
  private static final long CHANCE_INSTRUCTIONS = 10_000;

  /** A new process also reads the catalog, and workers share out their pages by chance. */
  private static final int CATALOG_BUFFERS = 50;

  private static final double CHANCE_BUFFERS = 1.1;

  private BuildChecks() {}

  public static Judgement sameOnBothBuilds(
      QueryComparison query, String what, Optional<String> difference) {
    return new Judgement(
        Judgement.Subject.FIGURE,
        Fact.of(
            Fact.name(query.name(), what),
            difference.isEmpty() ? "same" : "different",
            "",
            Fact.verdictOf(difference.isEmpty()),
            "expected the same on both builds"),
        () ->
            "[%s] Expected the same %s on both builds.\n%s"
                .formatted(query.name(), what, difference.orElse("")));
  }

  public static Judgement samePlan(QueryComparison query) {
    return sameOnBothBuilds(query, "plan", query.planDifference())
        .about(Focus.onWhole(List.of(query.baselinePlan(), query.candidatePlan())));
  }

  /** Judges the buffers and the temporary blocks, as far as the plans tell them. */
  public static List<Judgement> buffers(String name, Behaviour observed) {
    PerServer<Plan> plans = observed.plans().orElseThrow();
    if (plans.all().stream()
        .anyMatch(plan -> plan.buffers().isEmpty() || plan.tempBlocks().isEmpty())) {
      return List.of();
    }
    PerServer<Long> buffers = plans.map(plan -> plan.buffers().orElseThrow());
    PerServer<Long> spilled = plans.map(plan -> plan.tempBlocks().orElseThrow());
    double workers =
        plans.candidate().nodes().stream()
            .mapToDouble(node -> Counter.WORKERS_PLANNED.of(node).orElse(0))
            .sum();
    boolean isExact =
        buffers.isRepeatable()
            && workers == 0
            && !observed.running().writes()
            && !observed.rows().vary();
    List<Focus> both = Focus.onWhole(List.of(plans.baseline(), plans.candidate()));
    return List.of(
        atMost(name, "buffer", buffers, isExact ? buffers.baseline() : withChance(buffers, workers))
            .about(both),
        atMost(name, "temporary block", spilled, withChance(spilled, workers)).about(both));
  }

  private static long withChance(PerServer<Long> blocks, double workers) {
    return Math.round(
        CHANCE_BUFFERS * (double) Math.max(blocks.baseline(), blocks.twin())
            + CATALOG_BUFFERS * (1 + workers));
  }

  private static Judgement atMost(String name, String unit, PerServer<Long> blocks, long most) {
    return new Judgement(
        Judgement.Subject.FIGURE,
        Fact.of(
            Fact.name(name, "candidate's " + unit + "s"),
            String.valueOf(blocks.candidate()),
            unit + "s",
            Fact.verdictOf(blocks.candidate() <= most),
            "expected at most " + most),
        () ->
            "[%s] Expected at most %s, but the candidate took %s against the baseline's %s."
                .formatted(
                    name,
                    Text.counted(most, unit),
                    Text.grouped(blocks.candidate()),
                    Text.grouped(blocks.baseline())));
  }

  public static Judgement instructions(QueryComparison query, double percentOfBaseline) {
    return instructions(query, "instructions", Instructions::warm, percentOfBaseline, 0);
  }

  public static Judgement planningInstructions(QueryComparison query, double percentOfBaseline) {
    return instructions(
        query,
        "instructions in planning",
        counts ->
            counts
                .planning()
                .orElseThrow(
                    () ->
                        new SetupException(
                            "'" + query.name() + "' takes a cached plan, so it is not planned.")),
        percentOfBaseline,
        0);
  }

  /**
   * Planning counts together with the execution, since a patch may spend on one to save on the
   * other.
   */
  public static List<Judgement> instructionGates(QueryComparison query) {
    List<Judgement> gates = new ArrayList<>();
    if (query.baselineInstructions().runs().get(1).execution().isPresent()) {
      gates.add(
          instructions(
              query,
              "instructions",
              Instructions::warm,
              MOST_INSTRUCTIONS_PERCENT,
              CHANCE_INSTRUCTIONS));
    }
    gates.add(
        instructions(
            query,
            "instructions with planning",
            counts -> counts.runs().get(1).total(),
            MOST_INSTRUCTIONS_PERCENT,
            CHANCE_INSTRUCTIONS));
    return gates;
  }

  private static Judgement instructions(
      QueryComparison query,
      String what,
      ToLongFunction<Instructions> count,
      double percentOfBaseline,
      long chance) {
    long baseline = count.applyAsLong(query.baselineInstructions());
    long candidate = count.applyAsLong(query.candidateInstructions());
    double share = 100.0 * (double) candidate / (double) baseline;
    String expected =
        "at most " + Text.significant(percentOfBaseline, 6) + "% of the baseline's " + what;
    return new Judgement(
        Judgement.Subject.FIGURE,
        Fact.of(
            Fact.name(query.name(), "candidate's " + what),
            Text.significant(share, 6),
            "% of the baseline's",
            Fact.verdictOf(
                share <= percentOfBaseline || (chance > 0 && candidate - baseline <= chance)),
            "expected " + expected + (chance > 0 ? ", or " + Text.grouped(chance) + " more" : "")),
        () ->
            "[%s] Expected %s, but the candidate ran %s against %s, or %s%%."
                .formatted(
                    query.name(),
                    expected,
                    Text.grouped(candidate),
                    Text.grouped(baseline),
                    Text.significant(share, 6)));
  }
}
