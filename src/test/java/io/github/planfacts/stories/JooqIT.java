package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.selectFrom;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.unquotedName;

import io.github.planfacts.jooq.JooqSql;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import javax.sql.DataSource;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Table;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Two ways to write the same jOOQ query give the same rows, and different plans. */
@PlanTest(dataset = JooqIT.Tickets.class, settings = "max_parallel_workers_per_gather=0")
@DisplayName("Writing a jOOQ query")
@Needs(gigabytes = 1)
@Order(2)
class JooqIT {
  static final Table<Record> TICKETS = table(unquotedName("tickets"));
  static final Field<Integer> ID = field(unquotedName("id"), Integer.class);
  static final Field<Integer> PRIORITY = field(unquotedName("priority"), Integer.class);
  static final Field<String> STATUS = field(unquotedName("status"), String.class);

  /** 100,000 tickets of ten priorities, of which one in a thousand is open. */
  static final class Tickets implements Dataset {
    @Override
    public void seed(DataSource database) {
      try (PgSession db = PgSession.open(database)) {
        db.execute(
            """
            CREATE TABLE tickets (id int, priority int, status text) WITH (autovacuum_enabled = off);
            INSERT INTO tickets SELECT g, g / 10000, CASE WHEN g % 1000 = 0 THEN 'open' ELSE 'done' END
            FROM generate_series(0, 99999) g;
            CREATE INDEX in_order ON tickets (priority, id);
            CREATE INDEX open_tickets ON tickets (id) WHERE status = 'open';
            ANALYZE tickets
            """);
      }
    }
  }

  @Nested
  @Order(1)
  @Claim(
      "With offset, an index is walked from its start, and every row before the page is read and thrown away. With seek, jOOQ writes a comparison of rows, and the scan starts at the page.")
  class OffsetOrSeek {
    final Sql offset =
        JooqSql.of(selectFrom(TICKETS).orderBy(PRIORITY, ID).limit(10).offset(50_000))
            .named("offset");
    final Sql seek =
        JooqSql.of(selectFrom(TICKETS).orderBy(PRIORITY, ID).seek(4, 49_999).limit(10))
            .named("seek");

    @Test
    @DisplayName(
        "For the same page, jOOQ's offset reads every row before it, and seek reads none of them")
    @Answer("The scan reads {offset: rows read} with offset, against {seek: rows read} with seek.")
    void counters(PgSession db) {
      assertThat(db.rows(seek)).hasSize(10).isEqualTo(db.rows(offset));
      Plan byOffset = db.explainAnalyze(offset);
      Plan bySeek = db.explainAnalyze(seek);

      assertThat(byOffset).usesIndexScan("in_order");
      assertThat(bySeek).usesIndexScan("in_order").looksUpByIndex("tickets");
      // Each plan is a Limit over the scan.
      assertThatFigure(
              "offset: rows read", byOffset.nodes().get(1).actualRows().orElseThrow(), "rows")
          .isEqualTo(50_010);
      assertThatFigure("seek: rows read", bySeek.nodes().get(1).actualRows().orElseThrow(), "rows")
          .isEqualTo(10);
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "jOOQ sends a value as a bind unless it is wrapped in inline. A generic plan is made without the binds, so only the inlined status lets it use a partial index.")
  class BindOrInline {
    final Sql bound = JooqSql.of(selectFrom(TICKETS).where(STATUS.eq("open"))).named("bind");
    final Sql inlined =
        JooqSql.of(selectFrom(TICKETS).where(STATUS.eq(inline("open")))).named("inline");

    @Test
    @DisplayName(
        "Under a generic plan a bind reads the whole table, and an inlined value uses the partial index")
    @Answer(
        "With a bind the generic plan is {bind: scan}, which takes {bind: buffers}. With the"
            + " value inlined it is {inline: scan}, which takes {inline: buffers}.")
    void counters(PgSession db) {
      assertThat(db.rows(bound)).hasSize(100).containsExactlyInAnyOrderElementsOf(db.rows(inlined));

      assertThat(db.explainAnalyze(bound.named("bind, custom plan"))).usesIndex("open_tickets");
      assertThat(db.explainAnalyze(bound.with("plan_cache_mode", "force_generic_plan")))
          .usesSeqScanOn("tickets")
          .hasRowsRemovedByFilter(99_900);
      assertThat(db.explainAnalyze(inlined.with("plan_cache_mode", "force_generic_plan")))
          .usesIndex("open_tickets");
    }
  }
}
