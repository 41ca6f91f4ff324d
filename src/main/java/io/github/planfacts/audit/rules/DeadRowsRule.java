package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.nodes.NodeKind;
import java.util.Optional;

/** A row that is deleted or replaced keeps its place until VACUUM, and a table seldom shrinks. */
enum DeadRowsRule implements Rule {
  /** The live rows are too few to need an index. */
  ALONE,
  /** They are many, so an index is tried first. */
  BESIDE_LIVE_ONES;

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    String table = waste.scan().table().rootSql();
    return waste
        .surplus()
        .filter(
            surplus ->
                surplus.deadBuffers() > 0
                    && (this == ALONE)
                        == (surplus.work().done().rows() < Thresholds.SMALL_TABLE_ROWS))
        .map(
            surplus ->
                Diagnosis.toRewrite(
                        Cause.DEAD_ROWS,
                        "%s of the scan's buffers hold only dead rows, or none"
                            .formatted(Text.grouped(Math.rint(surplus.deadBuffers()))),
                        "End any old transaction that holds VACUUM back, and let autovacuum come to this table sooner"
                            + (waste.scan().node().is(NodeKind.SEQ_SCAN)
                                ? ". Only pg_repack, or a VACUUM FULL with its lock, then shrinks the table"
                                : ""))
                    .showing("VACUUM " + table));
  }
}
