package io.github.planfacts.stories.standin;

import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.support.Production;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real database's plans, on a test database with ten rows a table. The shop's plain index serves
 * its search by a prefix only in the C locale.
 */
@PlanTest(dataset = Shop.class, locale = "C")
@DisplayName("Production's size")
@Needs(gigabytes = 1)
@Order(2)
class SizesIT {
  @Nested
  @Claim(
      "On ten rows nearly every plan is a Seq Scan. Given the sizes and statistics of the real database, the planner"
          + " makes its plans again, and makes most of them without a single value of a column.")
  class TenRows {
    @Test
    @DisplayName("Given production's sizes, ten rows get most of the plans of a million")
    @Answer(
        "On ten rows, {same shape: all values kept} of the plans are production's when its"
            + " sizes and values are given, and {same shape: no values kept} with its sizes but no"
            + " values, against {same shape: no sizes} with neither.")
    void shapes(PgSession db, @TempDir Path folder) {
      List<Plan> real = Plans.of(db, sql -> sql);
      Sizes withValues = Production.sizes(db, "*", folder.resolve("all.sizes"));
      Sizes withoutValues = Production.sizes(db, "", folder.resolve("none.sizes"));
      Production.cutToTenRows(db);

      List<Plan> allKept = Plans.of(db, sql -> sql.at(withValues));
      List<Plan> noneKept = Plans.of(db, sql -> sql.at(withoutValues));
      Plans.tellMisses(real, allKept);
      Plans.tellMisses(real, noneKept);

      assertThatFigure("same shape: all values kept", Plans.percentAlike(real, allKept), "%")
          .isAtLeast(95);
      assertThatFigure("same shape: no values kept", Plans.percentAlike(real, noneKept), "%")
          .isAtLeast(80);
      Story.report(
          "same shape: assumed sizes",
          Plans.percentAlike(real, Plans.of(db, sql -> sql.at(Sizes.assumed()))),
          "%");
      assertThatFigure(
              "same shape: no sizes", Plans.percentAlike(real, Plans.of(db, sql -> sql)), "%")
          .isAtMost(40);
    }
  }
}
