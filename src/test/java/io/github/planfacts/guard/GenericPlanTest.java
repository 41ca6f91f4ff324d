package io.github.planfacts.guard;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which generic plans a guard judges, and for which partitions. */
class GenericPlanTest extends OnItems {
  private static final Sql IN_FIRST = Sql.of("SELECT * FROM p WHERE id = ? AND k = ?", 5, 5);

  @BeforeEach
  void partition() {
    db.execute(
        """
        CREATE TABLE p (id int, k int) PARTITION BY RANGE (id);
        CREATE TABLE p_1 PARTITION OF p FOR VALUES FROM (0) TO (10000);
        CREATE TABLE p_2 PARTITION OF p FOR VALUES FROM (10000) TO (30000);
        INSERT INTO p SELECT id, k FROM t; CREATE INDEX ON p_1 (k); ANALYZE p
        """);
  }

  @Test
  void theBindsDoNotHideAPartitionThatLacksTheIndex() {
    for (Consumer<PlanAssert> claim :
        List.<Consumer<PlanAssert>>of(
            plan -> plan.looksUpByIndex("p"), plan -> plan.hasNoSeqScanOn("p"))) {
      Fails.saying(
          Guard.of(db, IN_FIRST, claim).holdsForCustomPlan()::holdsForGenericPlan,
          "a Seq Scan on p_2");
      Fails.saying(
          Guard.ofExecution(db, IN_FIRST, claim)::holdsForGenericPlan, "a Seq Scan on p_2");
    }
    Sql anyOf = Sql.of("SELECT * FROM p WHERE id = ANY (?) AND k = 5 LIMIT ?", new int[] {5}, 100);
    Fails.saying(
        () -> assertThat(db.explain(anyOf.withGenericPlan())).hasNoSeqScanOn("p"),
        "a Seq Scan on p_2");
  }

  @Test
  void aLiteralStillPrunesAndPruningStillCounts() {
    Guard.of(
            db,
            Sql.of("SELECT * FROM p WHERE id < 10000 AND k = ?", 5),
            plan -> plan.looksUpByIndex("p"))
        .holdsForGenericPlan();
    db.execute("CREATE INDEX ON p_2 (k)");

    Guard.of(db, IN_FIRST, plan -> plan.looksUpByIndex("p").scansPartitions("p", 1))
        .holdsForGenericPlan();
  }

  @Test
  void oneThatOtherBindsLeadToIsJudgedWhateverTheirForm() {
    db.execute("CREATE INDEX ON t (id) WHERE lower(status) = 'open'");

    for (Sql open :
        List.of(
            Sql.of("SELECT sum(k) FROM t WHERE status IN (?, ?)", "open", "open"),
            Sql.of("SELECT sum(k) FROM t WHERE lower(status) = ?", "open"))) {
      Guard guard = Guard.of(db, open, plan -> plan.looksUpByIndex("t")).holdsForCustomPlan();

      Fails.saying(guard::holds, "[generic plan]");
    }
  }

  @Test
  void anArrayOfTheCommonValueLeadsToItToo() {
    db.execute("UPDATE t SET status = 'rare ' || id WHERE id % 10 = 1; ANALYZE t");
    Sql open =
        Sql.of("SELECT * FROM t WHERE status = ANY (?) ORDER BY k", (Object) new String[] {"open"});
    Guard guard = Guard.of(db, open, plan -> plan.looksUpByIndex("t")).holdsForCustomPlan();

    Fails.saying(guard::holds, "[generic plan]");
  }

  @Test
  void aGenericPlanThatTheServerWouldNeverChooseIsNotJudged() {
    db.execute(
        "CREATE TABLE names AS SELECT md5(id::text) AS name, k FROM t; CREATE INDEX ON names (name text_pattern_ops); ANALYZE names");
    Sql prefix = Sql.of("SELECT * FROM names WHERE name LIKE ?", "c4ca%");
    Guard guard = Guard.of(db, prefix, plan -> plan.looksUpByIndex("names"));

    guard.holds();

    Fails.saying(guard::holdsForGenericPlan, "a Seq Scan on names");
    db.execute("SET plan_cache_mode = force_generic_plan");
    Fails.saying(guard::holds, "[generic plan]");
  }
}
