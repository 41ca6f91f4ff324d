package io.github.planfacts.audit.rules;

import io.github.planfacts.base.text.Text;
import java.util.Optional;

/** NOT IN with a subquery cannot become a join, because of what a null in the list would mean. */
final class NotInSubqueryRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    String table = suspect.table().shortName();
    return suspect
        .find(Circumstance.NotInList.class)
        .map(
            list ->
                Diagnosis.toRewrite(
                    Cause.NOT_IN_SUBQUERY,
                    (list.hashed()
                            ? "NOT IN reads its whole list from %s to test only %s"
                            : "NOT IN reads its list from %s again for every row that it tests, %s in all")
                        .formatted(table, Text.counted((long) Math.ceil(list.probes()), "row")),
                    "Write NOT EXISTS (SELECT FROM %s WHERE %s = the outer value), which can use an index on %<s. The two differ where either side is null"
                        .formatted(table, list.column())));
  }
}
