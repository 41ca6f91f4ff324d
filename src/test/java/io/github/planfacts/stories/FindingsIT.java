package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.math.BigDecimal;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Six ways to waste work. In each the audit names the cause without being told, and the control,
 * which does the same job, has no finding.
 */
@PlanTest(dataset = FindingsIT.Shop.class)
@DisplayName("Findings")
@Needs(gigabytes = 1)
@Order(2)
class FindingsIT {
  /** 1,000 customers with 60 orders each, in batches of 600. */
  static final class Shop implements Dataset {
    @Override
    public void seed(DataSource database) {
      try (PgSession db = PgSession.open(database)) {
        db.execute(
            """
            CREATE TABLE customers (id int PRIMARY KEY);
            CREATE TABLE orders (id int PRIMARY KEY, customer int, batch int, code text, due timestamptz) WITH (autovacuum_enabled = off);
            INSERT INTO customers SELECT generate_series(0, 999);
            INSERT INTO orders SELECT g, g % 1000, g / 600, 'Code' || g, timestamptz '2200-01-01 UTC' + g * interval '1 hour'
            FROM generate_series(0, 59999) g;
            ALTER TABLE orders ADD FOREIGN KEY (customer) REFERENCES customers ON DELETE CASCADE;
            CREATE INDEX ON orders (batch); CREATE INDEX ON orders (code); CREATE INDEX ON orders (due)
            """);
        db.execute("VACUUM ANALYZE");
      }
    }
  }

  /** Asserts that the statement has one finding, with this cause. */
  static Finding findingOf(PgSession db, Sql sql, String cause) {
    List<Finding> findings = Audit.of(db).findings(sql);

    assertThatFigure(cause + ": findings", findings.size(), "findings").isEqualTo(1);
    assertThat(findings.get(0).cause()).isEqualTo(cause);
    return findings.get(0);
  }

  @Nested
  @Order(1)
  @Claim(
      "A delete by primary key has a perfect plan. The foreign key's trigger then reads every order, and no plan shows that.")
  class UnindexedForeignKey {
    @Test
    @DisplayName("The audit finds the scan inside a cascading delete, and its index ends the waste")
    @Answer(
        "The audit has {unindexed-foreign-key: findings} for the delete, against"
            + " {with the fix: findings} once the index that it proposes is there.")
    void finding(PgSession db) {
      Sql delete = Sql.of("DELETE FROM customers WHERE id = ?", 7);

      assertThat(db.explainAnalyze(delete)).looksUpByIndex("customers");
      db.execute(findingOf(db, delete, "unindexed-foreign-key").fix().orElseThrow());
      assertThat(Audit.of(db), delete.named("with the fix")).hasNoFindings();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "The planner expects a batch's orders to be spread evenly, and so walks the primary key to find the first. A late batch is at the far end.")
  class OrderByLimit {
    @Test
    @DisplayName("Under ORDER BY and LIMIT, an Index Scan can be the waste")
    @Answer(
        "The Index Scan of the primary key takes {buffers} to reach a late batch, and the"
            + " audit has {order-by-limit: findings} for it. It has {an early batch: findings} for"
            + " an early batch, and {with the fix: findings} with the index that it proposes.")
    void finding(PgSession db) {
      String first = "SELECT id FROM orders WHERE batch = %s ORDER BY id LIMIT 1";
      Sql late = Sql.of(first.formatted(98));

      assertThat(db.explainAnalyze(late)).usesIndexScan("orders_pkey");
      assertThat(Audit.of(db), Sql.of(first.formatted(0)).named("an early batch")).hasNoFindings();
      db.execute(findingOf(db, late, "order-by-limit").fix().orElseThrow());
      assertThat(Audit.of(db), late.named("with the fix")).hasNoFindings();
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "An index holds a column's values, and cannot find those of lower(column). Where the primary key has found the row already, the same expression costs nothing.")
  class ExpressionOnColumn {
    @Test
    @DisplayName("An expression on a column is waste only where it does the searching")
    @Answer(
        "The audit has {expression-on-column: findings} for a search by lower(code) alone,"
            + " against {with the key: findings} when the primary key finds the row, and"
            + " {with the fix: findings} with the index that it proposes.")
    void finding(PgSession db) {
      Sql byCode = Sql.of("SELECT * FROM orders WHERE lower(code) = ?", "code7");
      Sql byKeyToo = Sql.of("SELECT * FROM orders WHERE id = ? AND lower(code) = ?", 7, "code7");

      assertThat(Audit.of(db), byKeyToo.named("with the key")).hasNoFindings();
      db.execute(findingOf(db, byCode, "expression-on-column").fix().orElseThrow());
      assertThat(Audit.of(db), byCode.named("with the fix")).hasNoFindings();
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "Compared with a BigDecimal, an integer column is cast to numeric, and its index is of no use. The SQL is the same in both cases.")
  class TypeMismatch {
    @Test
    @DisplayName("A bind's type alone decides whether the index is of use")
    @Answer(
        "The audit has {type-mismatch: findings} when the key is bound as a BigDecimal,"
            + " against {an int: findings} when it is bound as an int.")
    void finding(PgSession db) {
      String byKey = "SELECT * FROM orders WHERE id = ?";

      assertThat(findingOf(db, Sql.of(byKey, new BigDecimal(7)), "type-mismatch").fix()).isEmpty();
      assertThat(Audit.of(db), Sql.of(byKey, 7).named("an int")).hasNoFindings();
    }
  }

  @Nested
  @Order(5)
  @Claim(
      "clock_timestamp() may change from row to row, so an index cannot look it up. now()"
          + " keeps one value for the whole transaction, so an index can.")
  class VolatileFunction {
    @Test
    @DisplayName("A search by clock_timestamp() is waste, and the same search by now() is not")
    @Answer(
        "The audit has {volatile-function: findings} for the search by clock_timestamp(),"
            + " against {now: findings} for the search by now().")
    void finding(PgSession db) {
      String overdue = "SELECT * FROM orders WHERE due < ";

      assertThat(findingOf(db, Sql.of(overdue + "clock_timestamp()"), "volatile-function").fix())
          .isEmpty();
      assertThat(Audit.of(db), Sql.of(overdue + "now()").named("now")).hasNoFindings();
    }
  }

  @Nested
  @Order(6)
  @Claim(
      "A query for a far page by OFFSET uses an index and has no filter, and still reads"
          + " every row before that page. A report that reads the whole table wastes nothing.")
  class DeepOffset {
    @Test
    @DisplayName("A far page's Index Scan is a finding, and a report's Seq Scan is none")
    @Answer(
        "The audit has {deep-offset: findings} for the far page by OFFSET, against"
            + " {keyset: findings} for the same page by key, and {report: findings} for a report"
            + " that reads the whole table.")
    void finding(PgSession db) {
      Sql farPage = Sql.of("SELECT * FROM orders ORDER BY id LIMIT 20 OFFSET 50000");
      Sql report = Sql.of("SELECT batch, max(code) FROM orders GROUP BY batch").named("report");

      assertThat(db.explain(farPage)).usesIndexScan("orders_pkey");
      assertThat(findingOf(db, farPage, "deep-offset").fix()).isEmpty();
      assertThat(
              Audit.of(db),
              Sql.of("SELECT * FROM orders WHERE id >= 50000 ORDER BY id LIMIT 20").named("keyset"))
          .hasNoFindings();
      assertThat(db.explain(report)).usesSeqScanOn("orders");
      assertThat(Audit.of(db), report).hasNoFindings();
    }
  }
}
