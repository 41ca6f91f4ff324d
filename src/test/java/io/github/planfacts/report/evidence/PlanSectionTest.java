package io.github.planfacts.report.evidence;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.assertions.checks.BaselineCheck;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Drawn;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.OpenJournal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanSectionTest extends OnItems {
  @TempDir Path folder;
  private OpenJournal open;

  @BeforeEach
  void openTheJournal() {
    open = new OpenJournal(folder);
  }

  @AfterEach
  void closeTheJournal() throws IOException {
    open.close();
  }

  private Plan plan(String name, String column) {
    return db.explainAnalyze(Sql.of("SELECT sum(k) FROM t WHERE " + column + " = 7").named(name));
  }

  private PlanSection section(Optional<Throwable> thrown, String... preferred) {
    open.journal.saveLogs();
    return PlanSection.of(
        Outcome.of("test", thrown, open.journal), open.journal, List.of(preferred));
  }

  private static List<String> titles(String html) {
    return Drawn.boxesInPage(html).stream().map(box -> box.replaceFirst(" \\| .*", "")).toList();
  }

  @Test
  void theFirstTwoJudgedPlansAreShownUnlessOthersAreNamed() {
    plan("unjudged", "amount");
    assertThat(plan("lookup", "id")).looksUpByIndex("t").hasRows(1);
    assertThat(plan("lookup", "id")).hasRows(1);
    assertThat(plan("control", "k")).hasBuffersAtLeast(50);

    assertThat(titles(section(Optional.empty()).ofTheStory()))
        .containsExactly(
            "lookup",
            "Aggregate",
            "[claim] ≠ Index Scan using t_pkey on t",
            "[claim] control",
            "Aggregate",
            "≠ Seq Scan on t");
    assertThat(titles(section(Optional.empty(), "no such", "control", "unjudged").ofTheStory()))
        .containsSubsequence("[claim] control", "unjudged");
    assertThat(Drawn.boxes(folder.resolve("test/02_lookup.svg")))
        .anyMatch(box -> box.startsWith("[claim] Index Scan"));
  }

  @Test
  void theOnlyPlanIsShownButNoneOfSeveralThatNoClaimIsAbout() {
    plan("one", "id");
    assertThat(titles(section(Optional.empty()).ofTheStory())).startsWith("one").hasSize(3);

    plan("other", "k");
    assertThat(section(Optional.empty())).isEqualTo(PlanSection.NONE);
  }

  @Test
  void thePlanThatEndedTheTestComesFirstWithItsTextOpen() {
    assertThat(plan("lookup", "id")).looksUpByIndex("t");
    Throwable control = catchThrowable(() -> assertThat(plan("caught", "k")).hasBuffersAtMost(5));
    assertThat(control).isInstanceOf(AssertionError.class);
    assertThat(section(Optional.empty()).ofBrokenClaims()).isEmpty();

    Throwable last = catchThrowable(() -> assertThat(plan("<last>", "k")).looksUpByIndex("t"));
    PlanSection section = section(Optional.of(last), "lookup");

    assertThat(titles(section.ofBrokenClaims()))
        .startsWith("<last>", "Aggregate", "[broken] Seq Scan on t", "[broken] caught");
    assertThat(section.ofBrokenClaims())
        .contains("Filter: (k = 7)", "&lt;last&gt;")
        .doesNotContain("<details", "<last>");
    assertThat(section.ofTheStory()).isEmpty();
  }

  @Test
  void theStatementWhosePlanDiffersBetweenTwoBuildsIsShown() {
    Plan steady = plan("steady", "id");
    assertThat(steady).hasRows(1);
    open.journal.onPlansCompared("steady", steady, plan("steady again", "id"));
    open.journal.onPlansCompared("changed", plan("baseline", "id"), plan("candidate", "k"));

    assertThat(titles(section(Optional.empty()).ofTheStory()))
        .containsSubsequence("baseline", "candidate", "≠ Seq Scan on t");
    assertThat(folder.resolve("test/changes").toFile().list())
        .containsExactlyInAnyOrder(
            "01_changed_baseline_against_candidate.svg",
            "01_changed_baseline_against_candidate.txt");
  }

  @Test
  void ofThePlansOfABaselineTheOneAtFaultIsShown() {
    Plan known = plan("known", "id");
    Given.setting(
        "planfacts.baselineDir",
        folder.toString(),
        () -> {
          Given.setting("planfacts.baselines", "write", () -> baselineOf(known));

          assertThat(baselineOf(known, plan("new", "k")).plans())
              .extracting(focus -> PlanOrigin.nameOf(focus.plan()))
              .containsExactly("new");
        });
  }

  private Judgement baselineOf(Plan... plans) {
    return BaselineCheck.of("drawn", List.of(plans), TestContext.of(open.journal));
  }

  @Test
  void aSavedPlanAndAFindingAreDrawnToo() {
    Plan saved = Plan.fromJson("{\"Plan\": {\"Node Type\": \"Sort\", \"Sort Key\": [\"k\"]}}");
    Throwable both =
        catchThrowable(
            () ->
                PlanAssertions.assertSoftly(
                    () -> {
                      assertThat(saved).hasNoSort();
                      assertThat(Audit.of(db), Sql.of("SELECT * FROM t WHERE k = 7"))
                          .hasNoFindings();
                    }));
    String html = section(Optional.of(both)).ofBrokenClaims();

    assertThat(titles(html)).containsSubsequence("[broken] Sort", "[broken] Seq Scan on t");
    assertThat(html).contains("Sort Key: k");
  }
}
