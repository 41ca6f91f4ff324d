package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * Names the work that a plan leaves out, and that nothing else has judged. No sentence has a value.
 *
 * @param connection to the statement's own database, since a copy of the schema lacks some code
 */
record BlindSpots(BaseConnection connection, Sql sql) {
  /** Where the statement is only planned. The place is such as "at a size". */
  Optional<String> ofCodeThatIsNotRun(Plan plan, String place) throws SQLException {
    if (!UserCode.mayBeBehind(sql.text(), plan)) {
      return Optional.empty();
    }
    return Questions.ofCatalog(connection, sql, () -> UserCode.behind(connection, sql.text(), plan))
        .stream()
        .findFirst()
        .map(
            reader ->
                "It runs %s, whose statements are not seen %s. Audit those by themselves, or this one on realistic rows."
                    .formatted(reader.name(), place));
  }

  /** On real rows, code shows its waste only if it runs and meets enough of them. */
  Optional<String> ofCodeOnFewRows(Plan plan) throws SQLException {
    if (!UserCode.mayBeBehind(sql.text(), plan)) {
      return Optional.empty();
    }
    boolean isInATransaction = !Subtransaction.isIdle(connection);
    return Questions.ofCatalog(
        connection,
        sql,
        () -> {
          RowCounts counts = new RowCounts(connection);
          for (UserCode.Reader reader : UserCode.behind(connection, sql.text(), plan)) {
            Optional<String> few =
                counts.tooFewAmong(reader.tables()).stream().map(Name::toString).findFirst();
            if (few.isPresent() || (reader.isOpaque() && !counts.isFilled())) {
              return Optional.of(
                  "It runs %s, and %s has too few rows to show whether that wastes work. Audit its statements by themselves, or this one on realistic rows."
                      .formatted(reader.name(), few.orElse("the database")));
            }
            if (isInATransaction && defersATrigger(plan)) {
              return Optional.of(
                  "It sets off a deferred trigger, which cannot be fired inside your open transaction. Audit it outside one.");
            }
            if (Change.changesNothing(plan)) {
              return Optional.of(
                  "It changes no row, so what %s would read is not seen. Audit it with values that find a row."
                      .formatted(reader.name()));
            }
          }
          return Optional.empty();
        });
  }

  private boolean defersATrigger(Plan plan) throws SQLException {
    List<Name> changed =
        Change.allOf(plan, Code.of(sql.text())).stream().map(Change::table).toList();
    Object oids =
        NamedTables.find(connection, changed).stream()
            .map(NamedTables.Table::oid)
            .toArray(Long[]::new);
    return Jdbc.isTrue(
        connection,
        "SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY (?::oid[]) AND tginitdeferred AND NOT tgisinternal)",
        oids);
  }

  /** As with {@code email = NULL}, which leaves a plan without a table. */
  static Optional<String> ofNothingLeft(Plan plan) {
    return plan.nodes().stream()
        .filter(
            node ->
                plan.scans().isEmpty() && node.conditions(Qual.ONE_TIME_FILTER).contains("false"))
        .findAny()
        .map(
            node ->
                "The planner sees that no row can match, as with a null, and reads no table. Audit it with values that may find a row.");
  }

  static Optional<String> ofForeignTables(Plan plan) {
    return plan.nodes().stream()
        .filter(node -> node.is(NodeKind.FOREIGN_SCAN))
        .findFirst()
        .map(
            scan ->
                "It reads %s, whose work is done elsewhere and is not seen. Audit the statement that is sent there."
                    .formatted(
                        scan.relation()
                            .map("the foreign table %s"::formatted)
                            .orElse("foreign tables")));
  }

  /** A temporary table takes no size. That does no harm if all its rows are simply passed on. */
  static Optional<String> ofTemporaryTables(Plan plan) {
    List<PlanNode> scans = plan.scans();
    boolean readsAll =
        scans.size() == 1
            && !scans.get(0).has(Qual.FILTER)
            && plan.nodes().stream()
                .noneMatch(node -> node.is(NodeKind.LIMIT) && scans.get(0).index().isEmpty());
    return scans.stream()
        .filter(scan -> !readsAll && Name.of(scan).schema().startsWith("pg_temp"))
        .findFirst()
        .map(
            scan ->
                "It searches the temporary table %s, which cannot be given a size. Audit it on realistic rows."
                    .formatted(Name.of(scan).name()));
  }
}
