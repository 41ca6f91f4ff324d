package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.FanOut;
import io.github.planfacts.audit.waste.PlanWork;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import java.util.Optional;
import java.util.stream.Collectors;

/** A join with a collection gives its parent once for each child. */
final class JoinFanOutRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    if (!(waste.loss() instanceof Waste.Copies copies)) {
      return Optional.empty();
    }
    FanOut fanOut = copies.fanOut();
    String unused =
        fanOut.unused().stream()
            .flatMap(scan -> scan.relation().stream())
            .distinct()
            .limit(PlanWork.MOST_SCANS)
            .collect(Collectors.joining(" and "));
    String subquery =
        "FROM %s WHERE %s"
            .formatted(
                waste.scan().table().rootSql(),
                waste.scan().criteria().stream()
                    .map(Criterion::text)
                    .findFirst()
                    .orElse("(the join's condition)"));
    return Optional.of(
        Diagnosis.toRewrite(
                Cause.JOIN_FAN_OUT,
                "the joins make %s rows out of %s, and the copies are folded again"
                    .formatted(
                        Text.grouped(Math.rint(fanOut.joined())),
                        Text.counted(Math.round(fanOut.needed()), "row")),
                unused.isEmpty()
                    ? "Aggregate each collection in a subquery of its own"
                    : "No column of %s is returned, so leave out a LEFT JOIN of it, and write EXISTS for any other join"
                        .formatted(unused))
            .showing(
                unused.isEmpty()
                    ? "(SELECT (the aggregate) " + subquery + ")"
                    : FanOut.isOptional(waste.scan().node())
                        ? "The same statement without LEFT JOIN " + waste.scan().table().rootSql()
                        : "WHERE EXISTS (SELECT " + subquery + ")"));
  }
}
