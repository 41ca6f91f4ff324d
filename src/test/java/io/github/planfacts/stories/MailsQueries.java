package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.stories.Integers.indexOnly;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.sql.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The three queries of the mail on index-only scans, and the builds that they compare. */
final class MailsQueries {
  static final String COUNT = "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s";
  static final String FILTER = "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s AND id %% 3 = 0";
  static final String PROJECTION = "SELECT id + 1 FROM t WHERE id BETWEEN 1 AND %s OFFSET 2000000";
  static final long PUBLISHED = 1_000_000;

  /** Callgrind is slow, so by default it counts a tenth of the mail's range. */
  static final long COUNTED = Settings.isFullScale() ? PUBLISHED : PUBLISHED / 10;

  private MailsQueries() {}

  static List<Sql> upTo(long lastKey, String suffix) {
    return List.of(
        indexOnly(COUNT, lastKey).named("count" + suffix),
        indexOnly(FILTER, lastKey).named("filter" + suffix),
        indexOnly(PROJECTION, lastKey).named("projection" + suffix));
  }

  /** The count by a plain Index Scan, which the patch leaves alone. */
  static Sql control(long lastKey) {
    return indexOnly(COUNT, lastKey).with("enable_indexonlyscan", "off").named("control");
  }

  static BuildComparison withoutAndWithThePatch(SourceBuild master) {
    return BuildComparison.start(
        master.server(), master.patched(OurPatches.INDEX_ONLY_SCAN).server(), new Integers());
  }

  static void assertSaves(double percent, QueryComparison query) {
    Story.report(query.name() + ": instructions saved", percentSaved(query), "%");
    assertThat(query.candidatePlan()).usesIndexOnlyScan("t_pkey").hasNoHeapFetches();
    assertThat(query).hasSameResult().hasSamePlan().runsNoMoreInstructionsThan(100 - percent);
  }

  static double percentSaved(QueryComparison query) {
    return percentSaved(query.baselineInstructions().warm(), query.candidateInstructions().warm());
  }

  static double percentSaved(long before, long after) {
    return 100 - 100.0 * (double) after / (double) before;
  }

  /** There are no builds if they failed to start. */
  static void keepTableAndClose(@Nullable BuildComparison builds) {
    if (builds != null) {
      try (builds) {
        OurPatches.TABLES.add(
            builds + "\nThe published patch saves 5.2%, 4.8% and 6.3% of the instructions.\n");
      }
    }
  }
}
