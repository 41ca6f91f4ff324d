package io.github.planfacts.audit.judging;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.report.chart.Mark;
import io.github.planfacts.report.chart.MarkedPlan;
import io.github.planfacts.report.chart.PlanDrawing;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that the audit of a statement found.
 *
 * @param risks the waste on other plausible data, if that was asked for
 * @param blindSpots a sentence for each piece of work that could not be judged
 * @param readRows whether the statement met any row
 * @param sawWaste whether any scan wasted work, even if it gave no finding
 */
public record AuditResult(
    List<Item> findings,
    List<Item> risks,
    List<String> blindSpots,
    boolean sawWaste,
    boolean readRows) {
  public AuditResult(
      List<Item> findings, List<String> blindSpots, boolean sawWaste, boolean readRows) {
    this(findings, List.of(), blindSpots, sawWaste, readRows);
  }

  /**
   * One finding. Its text says where, what, why and what to do.
   *
   * @param before the plan that has the waste, which may be that of a foreign key's check
   * @param wasting the nodes of that plan that do the wasted work
   * @param after the same plan with the fix, if one was tried and helped
   * @param weight how much work is lost, for putting the worst first
   * @param gain how many times cheaper the fix made the statement, or 0
   * @param partitioned the SQL names of the partitioned tables that the fix touches
   */
  public record Item(
      String cause,
      String table,
      Optional<String> fix,
      String text,
      Plan before,
      List<PlanNode> wasting,
      Optional<Plan> after,
      double weight,
      double gain,
      List<String> partitioned) {
    /** The plan with its wasted work marked, beside the better one if there is one. */
    public PlanDrawing drawing() {
      Map<PlanNode, Mark> marks =
          before.nodes().stream()
              .filter(Set.copyOf(wasting)::contains)
              .collect(Collectors.toMap(node -> node, node -> Mark.WASTE));
      List<MarkedPlan> plans = new ArrayList<>();
      plans.add(new MarkedPlan("The present plan", before, marks, Optional.empty()));
      after.ifPresent(
          better ->
              plans.add(
                  new MarkedPlan(fix.isPresent() ? "With the fix" : "A better plan", better)));
      return new PlanDrawing("The wasted work on " + table, plans);
    }

    Item adding(String sentence) {
      return new Item(
          cause,
          table,
          fix,
          text + "\n" + sentence,
          before,
          wasting,
          after,
          weight,
          gain,
          partitioned);
    }
  }

  /**
   * Of findings with one cause on one table, it keeps the first. A table with a finding has no
   * risk.
   */
  public AuditResult plus(AuditResult other) {
    List<Item> all = distinct(Stream.concat(findings.stream(), other.findings.stream()));
    return new AuditResult(
        all,
        distinct(Stream.concat(risks.stream(), other.risks.stream())).stream()
            .filter(risk -> all.stream().noneMatch(item -> item.table().equals(risk.table())))
            .toList(),
        Stream.concat(blindSpots.stream(), other.blindSpots.stream()).distinct().toList(),
        sawWaste || other.sawWaste,
        readRows || other.readRows);
  }

  private static List<Item> distinct(Stream<Item> items) {
    Set<List<String>> seen = new HashSet<>();
    return items.filter(item -> seen.add(List.of(item.cause(), item.table()))).toList();
  }

  AuditResult blindTo(Optional<String> blindSpot) {
    return blindSpot.map(AuditResult::unjudged).map(this::plus).orElse(this);
  }

  public static AuditResult unjudged(String why) {
    return new AuditResult(List.of(), List.of(why), false, false);
  }

  public static AuditResult none() {
    return new AuditResult(List.of(), List.of(), false, false);
  }

  /** It cannot tell if some work could not be judged. */
  public Judgement hasNoFindings(String name) {
    Verdict verdict =
        !findings.isEmpty()
            ? Verdict.BROKEN
            : blindSpots.isEmpty() ? Verdict.HOLDS : Verdict.INCONCLUSIVE;
    return new Judgement(
        Judgement.Subject.PLAN,
        Fact.of(
            Fact.name(name, "findings"),
            String.valueOf(findings.size()),
            "findings",
            verdict,
            "expected none"),
        () ->
            findings.isEmpty()
                ? Text.about(
                    name, "Cannot tell whether work is wasted. " + String.join("\n", blindSpots))
                : Text.about(
                    name,
                    "Expected no findings, but got %s.\n\n%s"
                        .formatted(
                            Text.brief(
                                findings.stream()
                                    .map(item -> item.cause() + " on " + item.table())
                                    .collect(Collectors.joining(" and ")),
                                300),
                            findings.stream()
                                .limit(10)
                                .map(Item::text)
                                .collect(Collectors.joining("\n\n")))),
        findings.stream().limit(1).map(item -> new Focus(item.before(), item.wasting())).toList());
  }
}
