package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;

/** What the small measurements have in common. */
public final class Figures {
  public static final String VERSION = "18.6";
  public static final String TAG = "thirteen-measurements";
  public static final String SOURCE =
      "Hollis Varden, \"Thirteen small measurements on PostgreSQL 18\"";

  /** The source's megabytes are decimal, unlike PostgreSQL's MB. */
  public static final String MILLION_BYTES = "million bytes";

  private Figures() {}

  /** After a warm-up, since a session's first scan of an index also reads the catalogs. */
  public static Plan warmPlan(PgSession db, Sql sql) {
    db.rows(sql);
    return db.explainAnalyze(sql);
  }

  /** Decimal, to one place, as the source gives sizes. */
  public static double megabytes(long bytes) {
    return Math.round(bytes / 1e5) / 10.0;
  }

  public static void assertSize(PgSession db, String relation, long pages, double megabytes) {
    assertThatFigure(relation + ": pages", db.pages(relation), "pages").isEqualTo(pages);
    assertThatFigure(relation + ": size", megabytes(db.bytes(relation)), MILLION_BYTES)
        .isEqualTo(megabytes);
  }
}
