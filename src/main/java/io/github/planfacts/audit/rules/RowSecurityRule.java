package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Under a row policy, a condition may use an index only if it cannot leak the rows that it is
 * shown.
 */
final class RowSecurityRule implements Rule {
  private static final Set<String> COMPARISONS =
      Set.of(
          "=",
          "<",
          "<=",
          ">",
          ">=",
          "<>",
          "= ANY",
          "AND",
          "OR",
          "NOT",
          "IS NULL",
          "IS NOT NULL",
          ",",
          "^@");

  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    if (!scan.table().rowSecurity()) {
      return Optional.empty();
    }
    // The policy's own test may keep as few rows, and the statement's has an index waiting.
    return Stream.concat(
            scan.decisive().stream(),
            scan.discarding().stream()
                .filter(
                    test ->
                        !scan.isOfPolicy(test) && test.key().flatMap(scan::indexOn).isPresent()))
        .flatMap(
            test ->
                (scan.isOfPolicy(test) ? ofPolicy(test, scan) : ofStatement(test, scan)).stream())
        .findFirst();
  }

  /** A plain comparison in a policy needs only an index, as any other does. */
  private static Optional<Diagnosis> ofPolicy(Criterion test, TableScan scan) {
    Optional<String> function = scan.table().volatileFunctionIn(test.clause().tree());
    if (test.isOnColumn() && function.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Diagnosis(
            Cause.ROW_SECURITY,
            "the row policy of %s tests %s on each row, which no index can do"
                .formatted(scan.table().shortName(), test.text()),
            test.kind() == Criterion.Kind.OR
                ? OrConditionRule.indexesForBranches(test, scan)
                : List.of(),
            Optional.of(
                function
                    .map(
                        "If %s gives one result throughout a statement, declare it STABLE"
                            ::formatted)
                    .orElse(
                        "Write the policy as a comparison of an indexed column with a value, such as column = ANY (ARRAY(SELECT ...)), or repeat that comparison in the statement"))));
  }

  private static Optional<Diagnosis> ofStatement(Criterion test, TableScan scan) {
    return test.key()
        .flatMap(key -> leak(test, key, scan))
        .map(
            leak ->
                Diagnosis.toRewrite(
                    Cause.ROW_SECURITY,
                    "%s is not leakproof, so under the row policy of %s no index may serve %s"
                        .formatted(leak, scan.table().shortName(), test.text()),
                    "Compare an indexed column with a leakproof operator, such as = on text or integers; a generated column can hold the value. Or search in a SECURITY DEFINER function that applies the policy's condition itself"));
  }

  private static Optional<String> leak(Criterion test, Key key, TableScan scan) {
    Map<String, TableFacts.Routine> functions = scan.table().functions();
    return Stream.of(
            key.tree()
                .functions()
                .filter(name -> functions.containsKey(name) && !functions.get(name).leakproof())
                .map(name -> name + "()"),
            Stream.concat(key.tree().operators(), Stream.of(test.operator()))
                .filter(
                    operator ->
                        test.kind() != Criterion.Kind.FLAG && !COMPARISONS.contains(operator))
                .map(operator -> "the operator " + operator),
            scan
                .column(key)
                .filter(
                    column ->
                        key.isColumn() && !column.leakproof() && test.kind() != Criterion.Kind.FLAG)
                .map(column -> "the comparison of " + column.type())
                .stream())
        .flatMap(leaks -> leaks)
        .findFirst();
  }
}
