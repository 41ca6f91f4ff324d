package io.github.planfacts.report;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Browser;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.RunTests;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The report of two versions, one under two settings, as a browser shows it. Screenshots go to
 * target/screenshots.
 */
class ReportCheck {
  private static final String MARKUP = "<img src=x onerror=\"document.title='ran'\">";

  @TempDir static Path folder;

  /** A test for each way to end. */
  @PlanTest(source = "A. Author, \"A Title\"")
  @DisplayName("A subject")
  @Claim("An index serves " + MARKUP + ".")
  static class Sample {
    @Test
    @Answer("The lookup finds {lookup: rows}.")
    @Published(fact = "lookup: rows", value = "77")
    void holds(PgSession db) {
      db.execute("CREATE TABLE t AS SELECT generate_series(1, 1000) AS id");
      Sql lookup = Sql.of("SELECT * FROM t WHERE id = 1").named("lookup");
      assertThat(db.explainAnalyze(lookup)).hasRows(1);
      Timing.of(db, lookup, lookup.named(MARKUP)).report("lookup", MARKUP);
    }

    @Test
    void falseOn16(PgSession db) {
      assertThat(db.number("SELECT current_setting('server_version_num')::int"))
          .isGreaterThan(170_000);
    }

    @Test
    void falseButOnlyReported(PgSession db) {
      assertThat(db.explain("SELECT 1")).hasNoSeqScanOn("t");
    }

    @Test
    void inconclusive(PgSession db) {
      AtomicInteger run = new AtomicInteger();
      Variant erratic = Variant.of("erratic", () -> Thread.sleep(run.getAndIncrement() % 2 * 60L));
      assertThat(
              Timing.of(erratic, Variant.of("steady", () -> Thread.sleep(10)))
                  .faster("erratic", "steady"))
          .holds();
    }

    @Nested
    class Unprepared {
      @BeforeAll
      static void prepare(PgSession db) {
        Story.require(db.number("SELECT 1") == 0, "It was not prepared.");
      }

      @Test
      void neverRuns() {
        throw new AssertionError("It ran.");
      }
    }
  }

  @BeforeAll
  static void runAndReportThreeTimes() throws Exception {
    assumeTrue(Shell.succeeds("command -v chromium"), "Needs chromium on the PATH");
    for (List<String> given :
        List.of(List.of("18", "4MB"), List.of("16", "4MB"), List.of("16", "5MB"))) {
      Map<String, String> settings =
          Map.of(
              "planfacts.server",
              "embedded",
              "planfacts.version",
              given.get(0),
              "planfacts.reps",
              "6",
              "planfacts.guards",
              "report",
              "planfacts.settings",
              "work_mem=" + given.get(1),
              "planfacts.results",
              folder.resolve("files").toString(),
              "allure.results.directory",
              folder.resolve("results").toString());
      try (ChildJvm run =
          ChildJvm.start(settings, RunTests.WithAllure.class, Sample.class.getName())) {
        assertThat(run.awaitExit()).as(run::output).isOne();
      }
      try (ChildJvm report =
          ChildJvm.start(
              Map.of(),
              Report.class,
              System.getProperty("allure.home"),
              folder.resolve("results").toString(),
              folder.resolve("report").toString(),
              folder.resolve("history").toString())) {
        assertThat(report.awaitExit()).as(report::output).isZero();
      }
    }
  }

  /** The page's markup once its scripts have run, without those. */
  private static String page(String name, String route) throws IOException {
    return Browser.page(folder.resolve("report/index.html").toUri() + "#" + route, name, folder);
  }

  private static String data(String name) throws IOException {
    Matcher data =
        Pattern.compile("d\\('" + name + "','([^']*+)'")
            .matcher(Files.readString(folder.resolve("report/index.html")));
    assertThat(data.find()).as(name).isTrue();
    return new String(Base64.getDecoder().decode(data.group(1)), UTF_8);
  }

  @Test
  void theFirstPageTellsWhatHoldsOnEachServerAndSortsTheRest() throws IOException {
    assertThat(Browser.words(page("overview", "")))
        .contains("PostgreSQL plan facts (16.14, 18.6)", "A subject")
        .containsPattern("Failed: .*\"falseOn16")
        .contains(
            "All claims 3 hold, 5 false, 3 with a broken set-up, 3 inconclusive, 1 without a claim; with settings=work_mem=4MB, guards=report")
        .contains("PostgreSQL 16.14, embedded 2 hold, 4 false, 2 inconclusive")
        .contains("PostgreSQL 18.6, embedded 1 hold, 1 false, 1 inconclusive, 1 without a claim")
        .contains("False claim 5", "Broken set-up 3", "Inconclusive 3");
  }

  private static String story(String name, String status, String tab) throws IOException {
    Matcher test =
        Pattern.compile(
                "\"name\":\"%s[^\"]*\",\"uid\":\"(\\w+)\",\"parentUid\":\"(\\w+)\",\"status\":\"%s\""
                    .formatted(name, status))
            .matcher(data("data/suites.json"));
    assertThat(test.find()).isTrue();
    return page(name + tab, "suites/" + test.group(2) + "/" + test.group(1) + "/" + tab);
  }

  @Test
  void aFalseClaimSaysSoRightAfterTheClaim() throws IOException {
    assertThat(Browser.words(story("falseOn16", "failed", "")))
        .containsPattern("An index serves [^.]*\\.title[^.]*\\. False\\. Expecting actual: 160014");
  }

  @Test
  void aStoryHasItsClaimSourceFiguresChartAndSql() throws IOException {
    String page = story("holds", "passed", "");

    assertThat(Browser.words(page))
        .contains("An index serves &lt;img", "Source: A. Author", "Holds. The lookup finds 1 row.")
        .containsPattern("holds lookup: rows .*1 row 77 rows")
        .contains("statements.sql", "lookup: Seq Scan on t");
    assertThat(page).contains("<img alt=\"A chart").doesNotContain("<title>ran", "<img src=\"x\"");
  }

  @Test
  void historyCarriesOver() throws IOException {
    assertThat(data("widgets/history-trend.json"))
        .containsPattern("\"total\":15.*\"total\":10.*\"total\":5");
    assertThat(Browser.words(story("falseButOnlyReported", "failed", "history")))
        .containsPattern("Success rate +0%");
  }
}
