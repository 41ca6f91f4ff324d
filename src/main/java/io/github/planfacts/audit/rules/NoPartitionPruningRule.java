package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.ScanWork;
import io.github.planfacts.audit.waste.TableRead;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Every partition is read, because no condition names the partition key in a form that can choose
 * among them.
 */
enum NoPartitionPruningRule implements Rule {
  /** The planner carries an equality across a join, but not a range or a list. */
  JOINED_KEY {
    @Override
    Optional<Diagnosis> diagnose(TableScan scan, ScanWork work) {
      int partitions = work.read().scans().size();
      for (Criterion test :
          partitions < Thresholds.PARTITIONS ? List.<Criterion>of() : scan.criteria()) {
        Optional<String> key =
            test.key().map(Key::column).filter(scan.table().partitionColumns()::contains);
        String condition = key.isEmpty() ? "" : conditionOnPartner(test, work);
        if (!condition.isEmpty()) {
          String table = scan.table().shortName();
          return toRewrite(
                  "%s partitions of %s are read, since the condition on the column that %s is joined to does not reach it"
                      .formatted(Text.grouped(partitions), table, key.get()),
                  "Write what %s means for %s of %s as a condition of its own"
                      .formatted(Text.brief(condition, 200), key.get(), table))
              .filter(any -> openKeys(scan).contains(key.get()));
        }
      }
      return Optional.empty();
    }
  },

  /** The statement tests the key, but inside an expression or against a volatile value. */
  HIDDEN_KEY {
    @Override
    Optional<Diagnosis> diagnose(TableScan scan, ScanWork work) {
      List<String> open = openKeys(scan);
      return scan.discarding().stream()
          .filter(test -> test.place() != Criterion.Place.JOIN && test.share() < 0.5)
          .filter(test -> test.clause().tree().columns().anyMatch(open::contains))
          .findFirst()
          .filter(any -> work.readsIdlePartitions())
          .flatMap(
              test ->
                  toRewrite(
                      read(scan, work) + ", since " + test.text() + " cannot choose among them",
                      "Compare %s itself with a value of its own type that is not volatile, as in %<s >= the start AND %<s < the end"
                          .formatted(open.get(0))));
    }
  },

  /**
   * The statement does not test the key. This comes after an index, which spares the caller from
   * knowing it.
   */
  ABSENT_KEY {
    @Override
    Optional<Diagnosis> diagnose(TableScan scan, ScanWork work) {
      String key = String.join(" and ", openKeys(scan));
      return key.isEmpty() || !work.readsIdlePartitions()
          ? Optional.empty()
          : toRewrite(
              read(scan, work)
                  + ", since no condition compares the partition key "
                  + key
                  + " with a value",
              "Add a condition on " + key + ", whose value or range the caller has to know");
    }
  };

  abstract Optional<Diagnosis> diagnose(TableScan scan, ScanWork work);

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste.work().flatMap(work -> diagnose(waste.scan(), work));
  }

  /** What bounds the column of another table that a test joins to, or else the empty string. */
  private static String conditionOnPartner(Criterion test, ScanWork work) {
    if (!test.operator().equals("=")
        || !(test.value().orElseThrow().tree() instanceof Expression.Parameter other)
        || !other.name().contains(".")) {
      return "";
    }
    String alias = Identifiers.asRead(other.name().substring(0, other.name().lastIndexOf('.')));
    Expression column = ExpressionParser.parse(other.name());
    PlanNode partner =
        work.flow().plan().scans().stream()
            .filter(
                node ->
                    TableRead.stem(node).equals(alias) || node.alias().equals(Optional.of(alias)))
            .findFirst()
            .orElse(null);
    if (partner == null) {
      return "";
    }
    boolean hasFewRows = Cost.GAIN * work.flow().rows(partner) <= work.read().scans().size();
    return partner.scanClauses().stream()
        .filter(clause -> hasFewRows || clause.left().equals(column))
        .filter(clause -> !clause.tree().hasUnknownValue() && !clause.isNotNullTest())
        .map(Clause::sql)
        .collect(Collectors.joining(" AND "));
  }

  /** The partition keys by which no test can prune. */
  private static List<String> openKeys(TableScan scan) {
    return scan.table().partitionColumns().stream()
        .filter(column -> scan.criteria().stream().noneMatch(test -> prunes(test, column, scan)))
        .toList();
  }

  private static boolean prunes(Criterion test, String column, TableScan scan) {
    return test.suitsBtree()
        && test.place() != Criterion.Place.JOIN
        && test.key().filter(key -> key.isColumn() && key.column().equals(column)).isPresent()
        && scan.table().volatileFunctionIn(test.clause().tree()).isEmpty();
  }

  private static String read(TableScan scan, ScanWork work) {
    List<PlanNode> partitions = work.read().scans();
    long fruitful = partitions.stream().filter(node -> work.flow().rows(node) > 0).count();
    return "%s partitions of %s are read%s"
        .formatted(
            Text.grouped(partitions.size()),
            scan.table().shortName(),
            work.flow().isMeasured()
                ? ", and " + Text.grouped(fruitful) + " of them had a row"
                : "");
  }

  private static Optional<Diagnosis> toRewrite(String why, String advice) {
    return Optional.of(Diagnosis.toRewrite(Cause.NO_PARTITION_PRUNING, why, advice));
  }
}
