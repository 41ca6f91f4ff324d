package io.github.planfacts.jooq;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.selectFrom;
import static org.jooq.impl.DSL.val;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jooq.Field;
import org.jooq.impl.SQLDataType;
import org.junit.jupiter.api.Test;

class JooqSqlTest extends OnItems {
  enum Status {
    OPEN
  }

  @Test
  void theBindsTypeDecidesThePlanAsItWouldForTheApplication() {
    Sql exact =
        JooqSql.of(selectFrom("t").where(field("amount", BigDecimal.class).eq(BigDecimal.TEN)));
    Sql floating = JooqSql.of(selectFrom("t").where(field("amount", Double.class).eq(10.0)));

    assertThat(exact).hasToString("select * from t where amount = ?\nbinds: 10");
    assertThat(db.explain(exact)).usesIndex("t_amount");
    assertThat(db.explain(floating)).usesSeqScanOn("t");
  }

  @Test
  void convertersApply() {
    Field<Status> status =
        field(
            "status",
            SQLDataType.VARCHAR.asConvertedDataType(
                Status.class, Status::valueOf, value -> value.name().toLowerCase(Locale.ROOT)));

    assertThat(db.explainAnalyze(JooqSql.of(selectFrom("t").where(status.eq(Status.OPEN)))))
        .hasRows(20);
  }

  @Test
  void nullsArraysTimesAndInlinedValuesArrive() {
    Sql sql =
        JooqSql.of(
            select(
                inline("?"),
                val(null, Integer.class),
                field("cardinality({0})", val(new Long[] {1L, 2L})),
                field("pg_typeof({0})::text", val(OffsetDateTime.parse("2026-01-01T00:00Z")))));

    List<Object> expected = Arrays.asList("?", null, 2, "timestamp with time zone");
    assertThat(db.rows(sql)).containsExactly(expected);
  }
}
