package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import java.sql.SQLException;

/** Counts the buffers that an executed scan spends on rows that were deleted or replaced. */
final class DeadRows {
  /** A page with fewer live rows than this is worth a question about their width. */
  private static final double ROWS_A_PAGE = 25;

  private static final double ROW_POINTER = 4;

  private static final String LIVE_ROWS_A_PAGE =
      "SELECT current_setting('block_size')::int / (%s + coalesce(avg(pg_column_size(first.*)), 0)) FROM (SELECT * FROM %s LIMIT 1000) AS first";

  private DeadRows() {}

  /** Whether the scan has too many buffers for its rows, whatever the reason is. */
  static boolean areSuspected(ScanWork work) {
    PlanNode scan = work.heaviest();
    // A large change that was tried before has left such rows itself.
    boolean leavesThem = work.flow().plan().modifiesTable() && work.given() >= Thresholds.ROWS;
    return work.flow().isMeasured()
        && !leavesThem
        && work.done().buffers() >= Thresholds.BUFFERS * work.loops()
        && (scan.is(NodeKind.SEQ_SCAN)
            ? work.done().rows() < ROWS_A_PAGE * work.done().buffers()
            : Cost.GAIN
                    * (work.done().rows() + ScanWork.DESCENT * work.read().sum(work.flow()::loops))
                <= work.done().buffers());
  }

  /** This is 0 unless they are four fifths of the scan's buffers. */
  static double buffers(ScanWork work, TableScan scan, TableSize size, DatabaseQuestions database)
      throws SQLException {
    if (!areSuspected(work)) {
      return 0;
    }

    double rows = work.done().rows();
    double all = work.done().buffers();
    double dead;
    if (scan.node().is(NodeKind.SEQ_SCAN)) {
      double perPage =
          database
              .numbers(LIVE_ROWS_A_PAGE.formatted(ROW_POINTER, scan.table().rootSql()))
              .map(row -> row.get(0))
              .orElse(0.0);
      dead = perPage == 0 ? 0 : Math.min(all, size.pages() * work.loops()) - rows / perPage;
    } else {
      dead = searchesOnce(scan, size) ? all - rows : 0;
    }
    return Cost.GAIN * (all - dead) <= all ? dead : 0;
  }

  /**
   * A list, a later key, another kind of index, a long value, a function and a subquery each take
   * buffers too.
   */
  private static boolean searchesOnce(TableScan scan, TableSize size) {
    return scan.usedIndex().filter(TableFacts.Index::isBtree).isPresent()
        && ExpressionList.allOf(scan.node()).stream()
            .map(Fold::tree)
            .flatMap(Expression::parts)
            .noneMatch(DeadRows::mayRead)
        && (size.toastPages() == 0 || !scan.node().has(Qual.FILTER))
        && scan.criteria().stream()
            .noneMatch(
                test ->
                    test.place() == Criterion.Place.INDEX_ENTRIES
                        || (test.place() == Criterion.Place.INDEX
                            && test.clause().operator().matches("OR|.* ANY")));
  }

  private static boolean mayRead(Expression part) {
    return part instanceof Expression.Subplan
        || (part instanceof Expression.Parameter value && value.name().startsWith("$"))
        || (part instanceof Expression.Call call && !call.function().equals("now"));
  }
}
