package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.chart.Mark;
import io.github.planfacts.report.chart.MarkedPlan;
import io.github.planfacts.report.chart.PlanDrawing;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which plans and nodes one test's claims were about, and so what its drawings mark. */
final class PlanClaims {
  private final Map<Plan, List<Claim>> byPlan = new LinkedHashMap<>();
  private final List<Claim> broken = new ArrayList<>();
  private final Map<String, Fact> byHeadline = new HashMap<>();

  private record Claim(Fact fact, List<Focus> about) {
    Mark mark() {
      return fact.verdict() == Verdict.BROKEN ? Mark.BROKEN : Mark.CLAIM;
    }
  }

  synchronized void add(Fact fact, List<Focus> about) {
    Claim claim = new Claim(fact, about);
    about.forEach(
        focus -> byPlan.computeIfAbsent(focus.plan(), first -> new ArrayList<>()).add(claim));
    if (claim.mark() == Mark.BROKEN && !about.isEmpty()) {
      broken.add(claim);
    }
  }

  /** A test may catch a claim's error as its control, so its own verdict need not be the first. */
  synchronized void addFailure(Fact fact, AssertionError error) {
    byHeadline.put(Outcome.firstLine(error), fact);
  }

  synchronized void inherit(PlanClaims earlier) {
    earlier.byPlan.forEach((plan, claims) -> byPlan.put(plan, new ArrayList<>(claims)));
    broken.addAll(earlier.broken);
    byHeadline.putAll(earlier.byHeadline);
  }

  /** The plans on which claims were judged, in that order. */
  synchronized List<Plan> judged() {
    return List.copyOf(byPlan.keySet());
  }

  /** The one or two plans of each broken claim. The claim that gave the outcome comes first. */
  synchronized List<List<Plan>> ofBroken(Fact outcome) {
    Fact lead = byHeadline.get(outcome.detail());
    return broken.stream()
        .sorted(Comparator.comparing(claim -> !claim.fact().equals(lead)))
        .map(claim -> claim.about().stream().map(Focus::plan).distinct().limit(2).toList())
        .distinct()
        .toList();
  }

  synchronized PlanDrawing drawing(List<Plan> plans) {
    return new PlanDrawing(
        plans.size() == 1 ? "The plan" : "The two plans",
        plans.stream().map(this::marked).toList());
  }

  synchronized MarkedPlan marked(Plan plan) {
    Map<PlanNode, Mark> marks = new HashMap<>();
    List<Mark> ofWhole = new ArrayList<>();
    for (Claim claim : byPlan.getOrDefault(plan, List.of())) {
      for (Focus focus : claim.about().stream().filter(own -> own.plan().equals(plan)).toList()) {
        focus.nodes().forEach(node -> marks.merge(node, claim.mark(), Mark::orGraver));
        if (focus.nodes().isEmpty()) {
          ofWhole.add(claim.mark());
        }
      }
    }
    // Nearly every plan has a claim on its totals, which would only draw the eye from the node.
    Optional<Mark> whole =
        ofWhole.stream()
            .reduce(Mark::orGraver)
            .filter(mark -> mark == Mark.BROKEN || marks.isEmpty());
    String name = PlanOrigin.nameOf(plan);
    return new MarkedPlan(name.isEmpty() ? "The statement" : name, plan, marks, whole);
  }
}
