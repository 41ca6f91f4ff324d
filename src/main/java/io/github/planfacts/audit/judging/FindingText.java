package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Candidate;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Puts a conclusion into words. The first line stands alone. */
record FindingText(Conclusion conclusion, Sql sql, Duration limit, boolean isGeneric) {
  AuditResult.Item item() {
    Diagnosis diagnosis = conclusion.diagnosis();
    List<String> lines = new ArrayList<>(List.of(headline(), "  " + statement()));
    conclusion
        .waste()
        .nested()
        .ifPresent(
            nested ->
                lines.add("Inside   " + Text.brief(Passwords.masked(nested.statement()), 300)));
    lines.add("Cause    " + diagnosis.cause().label() + ": " + diagnosis.why() + ".");
    Optional<String> toKeep =
        conclusion
            .fix()
            .map(Attempt.Made::candidate)
            .filter(Candidate::changesTheDatabase)
            .map(Candidate::sql);
    toKeep.ifPresent(
        statements -> lines.add("Fix      " + statements.replace("\n", "\n         ")));
    conclusion
        .fix()
        .ifPresent(
            fix -> {
              lines.add(
                  "Tried    "
                      + proof(fix.after(), toKeep.isPresent() ? "the fix" : "enable_indexscan=off")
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
    diagnosis
        .advice()
        .ifPresent(
            advice ->
                lines.add(
                    (toKeep.isPresent() ? "Or       " : "Rewrite  ")
                        + advice
                        + ". This was not tried."));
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
    PlanOrigin.notesOf(conclusion.before().plan()).forEach(note -> lines.add("Sizes    " + note));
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
        conclusion.before().plan(),
        conclusion.fix().map(fix -> fix.after().plan()),
        conclusion.waste().lost().weight());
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
    return "%s %s %s and %s of %s, and needs %s%s."
        .formatted(
            subject,
            conclusion.before().basis() == Execution.Basis.MEASURED || (nested && sizes().isEmpty())
                ? "reads"
                : "is estimated to read",
            count(waste.done().rows(), "row"),
            count(waste.done().buffers(), "buffer"),
            waste.table(),
            count(waste.needed(), "row"),
            sizes());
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
