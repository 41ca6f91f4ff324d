package io.github.planfacts.audit.rules;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.Identifiers;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The planner chose by statistics that no longer describe the rows, or that miss a link between
 * columns.
 */
enum StaleStatisticsRule implements Rule {
  ANALYZE {
    @Override
    public Optional<Diagnosis> diagnose(Suspect suspect) {
      return suspect
          .find(Circumstance.Misestimate.class)
          .map(
              wrong ->
                  Diagnosis.toTry(
                      Cause.STALE_STATISTICS,
                      sentence(wrong),
                      List.of(Candidate.analyzing(wrong.tables()))))
          .or(
              () ->
                  suspect
                      .find(Circumstance.Overrun.class)
                      .map(
                          overrun ->
                              Diagnosis.toTry(
                                  Cause.STALE_STATISTICS,
                                  "the statistics make the planner expect far less work than there is",
                                  List.of(Candidate.analyzing(overrun.tables())))))
          .or(
              () ->
                  suspect
                      .find(Circumstance.Changed.class)
                      .map(
                          changed ->
                              Diagnosis.toTry(
                                  Cause.STALE_STATISTICS,
                                  suspect.table().shortName()
                                      + " has changed since its statistics were taken",
                                  List.of(
                                      Candidate.analyzing(List.of(suspect.table().rootSql()))))));
    }
  },
  EXTENDED {
    @Override
    public Optional<Diagnosis> diagnose(Suspect suspect) {
      return suspect
          .find(Circumstance.Misestimate.class)
          .filter(wrong -> wrong.columns().size() > 1 && wrong.found() > wrong.expected())
          .map(
              wrong ->
                  Diagnosis.toTry(
                      Cause.STALE_STATISTICS,
                      sentence(wrong)
                          + ", since it takes "
                          + String.join(" and ", wrong.columns())
                          + " to be independent",
                      // A list of common values depends on the luck of the sample, so it comes
                      // second.
                      List.of(extended(wrong, "dependencies"), extended(wrong, "mcv"))));
    }
  };

  private static String sentence(Circumstance.Misestimate wrong) {
    return "the planner expected %s of %s's rows, and there were %s"
        .formatted(Text.grouped(wrong.expected()), wrong.table(), Text.grouped(wrong.found()));
  }

  private static Candidate extended(Circumstance.Misestimate wrong, String kind) {
    return Candidate.analyzing(wrong.tables())
        .after(
            "CREATE STATISTICS %s (%s) ON %s FROM %s"
                .formatted(
                    statisticsName(wrong),
                    kind,
                    String.join(", ", wrong.columns()),
                    wrong.table()));
  }

  /** Before 16, statistics have to be given a name. */
  private static String statisticsName(Circumstance.Misestimate wrong) {
    return Quoting.identifier(
        Identifiers.truncated(
            Text.fileName(wrong.table() + " " + String.join(" ", wrong.columns()))
                .toLowerCase(Locale.ROOT)));
  }
}
