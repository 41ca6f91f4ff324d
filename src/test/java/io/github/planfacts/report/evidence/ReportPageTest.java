package io.github.planfacts.report.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.run.StoryAnswer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReportPageTest {
  private static String page(List<Exhibit> exhibits, Fact... facts) {
    return page(StoryAnswer.NONE, exhibits, facts);
  }

  private static String page(StoryAnswer answer, List<Exhibit> exhibits, Fact... facts) {
    TestRecord test =
        new TestRecord(
            "Story",
            "Subject",
            "The claim.",
            "A source",
            "server",
            "",
            Fact.of("test", "", "", Verdict.HOLDS, ""),
            List.of(facts),
            List.of("A note."),
            answer.shown(Verdict.HOLDS, exhibits));
    return ReportPage.html(
        test,
        exhibits,
        Map.of("shown.svg", new byte[] {1}, "other.svg", new byte[] {2}),
        new PlanSection("Broken plans.", "Other plans."));
  }

  private static Fact holds(String name, String measured, String unit) {
    return Fact.of(name, measured, unit, Verdict.HOLDS, "");
  }

  @Test
  void theClaimAndItsAnswerComeBeforeThePictureAndThatBeforeTheEvidence() {
    Table table = new Table(List.of("Cell"));
    table.add(List.of("<b>"));
    Exhibit exhibit =
        new Exhibit("The answer.", Optional.of("shown.svg"), "The legend.", Optional.of(table));

    assertThat(page(List.of(exhibit), holds("buffers", "41667", "")))
        .containsSubsequence(
            "The claim.",
            "Holds.",
            "The answer.",
            "Broken plans.",
            "base64,AQ==",
            "The legend.",
            "Other plans.",
            "A note.",
            "&lt;b&gt;",
            "41,667",
            "A source")
        .doesNotContain("base64,Ag==");
  }

  @Test
  void aStorysOwnAnswerComesFirstAndAsText() {
    StoryAnswer own = new StoryAnswer("Its <own>.", List.of());

    assertThat(page(own, List.of(Exhibit.of("The exhibit's."))))
        .containsSubsequence("Holds.</b> Its &lt;own&gt;.</p>", "The exhibit");
  }

  @Test
  void withoutAnAnswerOrAnExhibitNothingIsGuessed() {
    assertThat(
            page(List.of(), holds("before: rows", "5", "rows"), holds("after: rows", "0", "rows")))
        .contains("Holds.</b> </p>");
  }

  @Test
  void aRatioReadsTheSameFromAFileAsFromItsMeasurement() {
    assertThat(Text.withUnit(Text.plain(1.0249), "x")).isEqualTo(Text.times(1.0249));
    assertThat(Text.times(1234.5)).isEqualTo("1,240x");
  }
}
