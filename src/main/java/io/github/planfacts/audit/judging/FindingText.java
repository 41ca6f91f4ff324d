package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Candidate;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Puts a conclusion into words. The first line stands alone.
 *
 * @param shape the data that it is about, unless those are the likeliest
 */
record FindingText(
    Conclusion conclusion, Sql sql, Duration limit, boolean isGeneric, Optional<DataShape> shape) {
  private static final String INDENT = " ".repeat(9);

  AuditResult.Item item() {
    Diagnosis diagnosis = conclusion.diagnosis();
    List<String> lines = new ArrayList<>(List.of(headline(), "  " + statement()));
    conclusion
        .waste()
        .nested()
        .ifPresent(
            nested ->
                lines.add("Inside   " + Text.brief(Passwords.masked(nested.statement()), 300)));
    if (isRisk()) {
      lines.add(
          "Risk     This holds only if "
              + condition()
              + ". To tell, run this in production"
              + (premises().stream().anyMatch(premise -> premise.query().contains("FILTER (WHERE"))
                  ? ", with the statement's own values:"
                  : ":"));
      premises().stream()
          .map(premise -> Text.brief(Passwords.masked(premise.query()), 2_000))
          .distinct()
          .forEach(query -> lines.add("Query    " + query + ";"));
    }
    lines.add("Cause    " + diagnosis.cause().label() + ": " + diagnosis.why() + ".");
    Optional<String> toKeep =
        conclusion
            .fix()
            .map(Attempt.Made::candidate)
            .filter(Candidate::changesTheDatabase)
            .map(Candidate::sql);
    toKeep.ifPresent(
        statements -> lines.add("Fix      " + statements.replace("\n", "\n" + INDENT)));
    conclusion
        .fix()
        .ifPresent(
            fix -> {
              lines.add(
                  "Tried    "
                      + proof(
                          fix.after(),
                          toKeep.isPresent()
                              ? "the fix"
                              : fix.candidate().statements().get(0).replaceAll("SET LOCAL | ", ""))
                      + (conclusion.isSequel()
                          ? " Both are with the fixes of the findings before this one."
                          : ""));
              if (!fix.candidate().redundant().isEmpty()) {
                lines.add(
                    "Replaces "
                        + String.join(" and ", fix.candidate().redundant())
                        + ", which the new index makes redundant.");
              }
            });
    if (conclusion.hadIndexesInVain()) {
      lines.add("Tried    No index that was tried ended the waste.");
    }
    diagnosis
        .advice()
        .ifPresent(
            advice ->
                lines.add(
                    (toKeep.isPresent() ? "Or       " : "Rewrite  ")
                        + advice
                        + ". This was not tried."));
    diagnosis
        .rewritten()
        .ifPresent(
            shown -> lines.add(INDENT + Passwords.masked(shown).replace("\n", "\n" + INDENT)));
    conclusion
        .obstacle()
        .ifPresent(
            why ->
                lines.add(
                    "Untried  No fix could be tried: "
                        + why
                        + "."
                        + diagnosis.candidates().stream()
                            .filter(Candidate::changesTheDatabase)
                            .findFirst()
                            .map(first -> " The first would be " + first.sql().replace('\n', ' '))
                            .orElse("")));
    Plan wasteful =
        conclusion
            .waste()
            .work()
            .map(work -> work.flow().plan())
            .orElse(conclusion.before().plan());
    List<String> guesses =
        new ArrayList<>(
            PlanOrigin.assumptionsOf(wasteful)
                .map(PlanOrigin.Assumptions::guesses)
                .orElse(List.of()));
    if (shape.isPresent() && !isRisk()) {
      guesses.add(condition() + ".");
    }
    if (!guesses.isEmpty()) {
      lines.add("Guesses  " + String.join(" ", guesses));
    }
    PlanOrigin.notesOf(conclusion.before().plan()).stream()
        .filter(note -> !note.startsWith("Assumed"))
        .forEach(note -> lines.add("Sizes    " + note));
    if (conclusion.before().basis() == Execution.Basis.STOPPED) {
      lines.add(
          "Stopped  It ran for over "
              + seconds(limit)
              + ", or waited half that for a lock, so it was judged by the planner's estimates.");
    }
    return new AuditResult.Item(
        diagnosis.cause().label(),
        conclusion.waste().table(),
        toKeep,
        String.join("\n", lines),
        wasteful,
        conclusion.waste().nodes(),
        conclusion.fix().flatMap(fix -> wastefulPlanIn(fix.after())),
        conclusion.waste().lost().weight(),
        conclusion.fix().map(fix -> conclusion.before().gainOf(fix.after())).orElse(0.0),
        conclusion.before().wastes().stream()
            .map(waste -> waste.scan().table())
            .filter(TableFacts::isPartition)
            .map(TableFacts::rootSql)
            .distinct()
            .toList());
  }

  /** Once its waste has ended, the plan of an executed trigger or check is not collected. */
  private Optional<Plan> wastefulPlanIn(Execution after) {
    Optional<Waste.Nested> nested = conclusion.waste().nested();
    return nested.isEmpty()
        ? Optional.of(after.plan())
        : nested.map(inner -> after.nested().get(inner.statement()));
  }

  private boolean isRisk() {
    return shape.filter(other -> !other.isLikely()).isPresent();
  }

  /** Those about the table that has the waste, or else all. */
  private List<DataShape.Premise> premises() {
    List<DataShape.Premise> all =
        shape.stream()
            .flatMap(other -> other.premises().stream())
            .filter(premise -> !premise.condition().isEmpty())
            .toList();
    List<DataShape.Premise> own =
        all.stream()
            .filter(premise -> premise.table().qualified().equals(conclusion.waste().table()))
            .toList();
    return own.isEmpty() ? all : own;
  }

  private String condition() {
    return premises().stream()
        .map(DataShape.Premise::condition)
        .collect(Collectors.joining(", or if "));
  }

  private String headline() {
    Waste waste = conclusion.waste();
    boolean nested = waste.isNested();
    String subject =
        nested
            ? "A statement that this one sets off"
            : isGeneric ? "The statement's generic plan" : "The statement";
    if (waste.loss() instanceof Waste.Overrun) {
      return "%s runs for over %s on %s, though the planner expects little work."
          .formatted(subject, seconds(limit), waste.table());
    }
    if (waste.loss() instanceof Waste.SameValues same) {
      return "%s %s %s of %s without changing them%s%s."
          .formatted(
              subject,
              isRisk() ? "would write" : "writes",
              count(same.rows(), "row"),
              waste.table(),
              sizes(),
              isRisk() ? ", if " + condition() : "");
    }
    // Only a scan's own figures are its table's. The others count subqueries and joined tables too.
    boolean isOfOneTable =
        waste.surplus().isPresent() || conclusion.before().plan().scans().size() == 1;
    return "%s %s %s and %s %s %s, and needs %s%s%s."
        .formatted(
            subject,
            conclusion.before().basis() == Execution.Basis.MEASURED || (nested && sizes().isEmpty())
                ? "reads"
                : isRisk() ? "would read" : "is estimated to read",
            count(waste.done().rows(), "row"),
            count(waste.done().buffers(), "buffer"),
            isOfOneTable ? "of" : "in all, for",
            waste.table(),
            count(waste.needed(), "row"),
            sizes(),
            isRisk() ? ", if " + condition() : "");
  }

  private String sizes() {
    return sql.conditions().sizes().map(source -> ", at " + source.label()).orElse("");
  }

  private String statement() {
    String binds =
        sql.binds().stream().limit(20).map(Statements::describe).collect(Collectors.joining(", "));
    return Text.brief(Passwords.masked(sql.text()), 300)
        + (binds.isEmpty() ? "" : "      binds: " + binds);
  }

  private String proof(Execution after, String change) {
    Execution before = conclusion.before();
    if (after.basis() != Execution.Basis.MEASURED) {
      return "Its estimated cost is %s without %s, and %s with it%s."
          .formatted(whole(before.estimatedCost()), change, whole(after.estimatedCost()), sizes());
    }
    return before.basis() == Execution.Basis.MEASURED
        ? "It reads %s without %s, and %s with it."
            .formatted(work(before.cost()), change, work(after.cost()))
        : "With %s it ends within %s, and reads %s."
            .formatted(change, seconds(limit.dividedBy((long) Cost.GAIN)), work(after.cost()));
  }

  private static String work(Cost cost) {
    return count(cost.rows(), "row") + " and " + count(cost.buffers(), "buffer");
  }

  private static String count(double number, String noun) {
    return Text.counted(Math.round(number), noun);
  }

  private static String whole(double number) {
    return Text.grouped(Math.rint(number));
  }

  private static String seconds(Duration time) {
    return Text.plain((double) time.toMillis() / 1000) + " s";
  }
}
