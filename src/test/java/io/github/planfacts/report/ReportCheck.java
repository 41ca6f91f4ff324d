package io.github.planfacts.report;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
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
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The report of a green run, and of a red one on two versions, as a browser shows them. Screenshots
 * go to target/screenshots.
 */
class ReportCheck {
  private static final String MARKUP = "<img src=x onerror=\"document.title='ran'\">";
  private static final String HABITS =
      """
      const look = async (selector) => see((await find(selector)).innerText + " |");
      const click = async (selector, text) => { (await find(selector, text)).click(); await pause(); };
      const open = async (name) => { await click(".node__leaf", name); await find(".test-result", name); };
      async function search(word) {
        Object.assign(await find(".search input"), { value: word }).dispatchEvent(new Event("input", { bubbles: true }));
        await pause();
      }
      """;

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
    void brokenOn16(PgSession db) {
      assertThat(db.number("SELECT current_setting('server_version_num')::int"))
          .isGreaterThan(170_000);
    }

    @Test
    void brokenUnderReport(PgSession db) {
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

  /** Nothing here is broken. */
  @PlanTest
  @DisplayName("A green subject")
  @Claim("A needle is quickly found.")
  static class Green {
    @Test
    void skipped() {
      assumeTrue(false, "It needs a haystack.");
    }

    @Test
    void onlyMeasures(PgSession db) {
      db.explainAnalyze("SELECT 1");
    }

    @Nested
    class Crossover {
      @Test
      void wordy(PgSession db) {
        Story.note("Cause    " + "Many words. ".repeat(40) + "\n  Seq Scan on " + "t".repeat(200));
        assertThat(db.explainAnalyze(Sql.of("SELECT 1").named("n".repeat(200)))).hasRows(1);
      }
    }
  }

  @BeforeAll
  static void runAndReportThreeTimes() throws Exception {
    assumeTrue(Shell.succeeds("command -v chromium"), "Needs chromium on the PATH");
    assertThat(runAndReport("green", "18", "5MB", Green.class.getName())).isZero();
    assertThat(runAndReport("red", "18", "4MB", Green.class.getName(), Sample.class.getName()))
        .isOne();
    assertThat(runAndReport("red", "16", "4MB", Sample.class.getName())).isOne();
  }

  /** Adds a run to the results so far, and returns its exit code. */
  private static int runAndReport(String name, String version, String workMem, String... classes)
      throws Exception {
    String results = folder.resolve("results").toString();
    Map<String, String> settings =
        Map.of(
            "planfacts.server",
            "embedded",
            "planfacts.version",
            version,
            "planfacts.reps",
            "6",
            "planfacts.guards",
            "report",
            "planfacts.settings",
            "work_mem=" + workMem,
            "planfacts.results",
            folder.resolve("files").toString(),
            "allure.results.directory",
            results);
    int exitCode;
    try (ChildJvm run = ChildJvm.start(settings, RunTests.WithAllure.class, classes)) {
      exitCode = run.awaitExit();
      assertThat(run.output()).contains("Claims: ").doesNotContain("Assumption failed");
    }
    try (ChildJvm report =
        ChildJvm.start(
            Map.of(),
            Report.class,
            System.getProperty("allure.home"),
            results,
            folder.resolve(name).toString(),
            folder.resolve("history").toString())) {
      assertThat(report.awaitExit()).as(report::output).isZero();
    }
    return exitCode;
  }

  /** What a user sees, with a {@code |} after each look. */
  private static String use(String report, String name, String script) throws IOException {
    return Browser.use(folder.resolve(report + "/index.html"), HABITS + script, name, folder)
        .replaceAll("\\s+", " ");
  }

  @Test
  void aGreenRunExplainsItselfCountsEachStateAndLeadsToItsStories() throws IOException {
    String seen =
        use(
            "green",
            "green",
            """
            await look(".side-nav__menu");
            await look(".overview");
            await click(".tally", "A green subject");
            for (const name of ["skipped", "onlyMeasures"]) {
              await open(name);
              await look(".test-result");
            }
            await click(".side-nav__link", "Overview");
            """);

    assertThat(seen)
        .startsWith(
            "Overview Stories Categories | PostgreSQL plan facts (18.6) A claim is a sentence")
        .contains("1 holds, 1 reported, 1 skipped", "published A source's own figure")
        .contains("Skipped skipped()", "Skipped. It needs a haystack.", "Reported onlyMeasures")
        .doesNotContain("Trend", "History", "Retries", "Look at these first", "Assumption");
    assertThat(seen.substring(0, seen.indexOf("Skipped skipped()")))
        .as("the first screen")
        .doesNotContain("%");
  }

  @Test
  void aStoryIsFoundByItsClassSubjectOrClaimAndItsProseStaysInThePane() throws IOException {
    String seen =
        use(
            "green",
            "search",
            """
            await click(".side-nav__link", "Stories");
            for (const word of ["haystack", "green subject", "needle", "crossover"]) {
              await search(word);
              see(word + ": " + document.querySelectorAll(".node__leaf").length);
            }
            await open("wordy");
            const page = await find(".description__text", "Many words");
            const isTooWide = (part) => part.scrollWidth > page.clientWidth;
            // A drawing clips its own text, and EXPLAIN's text scrolls by itself.
            const parts = [page, ...page.querySelectorAll(":not(svg *, pre)")];
            see(parts.filter(isTooWide).length + " too wide");
            see((await find(".step__title", "nnn")).innerText);
            """);

    assertThat(seen)
        .startsWith("haystack: 0 green subject: 3 needle: 2 crossover: 1 0 too wide")
        .as("A plan's step shows no duration")
        .endsWith(" attachments ");
  }

  @Test
  void aRedRunListsEachBrokenClaimOnItsFirstScreenOneClickFromItsPage() throws IOException {
    String seen =
        use(
            "red",
            "red",
            """
            await look(".overview");
            const link = await find(".trouble", "brokenOn16");
            see("in sight: " + (link.getBoundingClientRect().bottom < innerHeight));
            link.click();
            await look(".test-result");
            await click(".side-nav__link", "Overview");
            """);

    assertThat(seen)
        .contains("PostgreSQL plan facts (16.14, 18.6)", "in sight: true")
        .contains("3 broken, 2 set-up errors, 2 inconclusive, 4 hold, 3 reported, 2 skipped")
        .contains("PostgreSQL 16.14, embedded 2 broken, 1 inconclusive, 1 holds")
        .contains("With settings=work_mem=4MB, guards=report")
        .contains(
            "brokenOn16(PgSession) A subject, on PostgreSQL 16.14, embedded Expecting actual: 160014L to be greater than: 170000L")
        .containsPattern("brokenUnderReport[^|]*? embedded Expected no Seq Scan")
        .containsPattern(
            "Broken brokenOn16[^|]* An index serves [^|]* Broken\\. Expecting actual: 160014");
  }

  @Test
  void eachStateHasOneWordAndEachCategorysEntryOneLine() throws IOException {
    String seen =
        use(
            "red",
            "categories",
            """
            await click(".side-nav__link", "Categories");
            await open("inconclusive");
            await look(".test-result__status");
            const tips = [...document.querySelectorAll("[data-tooltip]")];
            see(tips.map((tip) => tip.dataset.tooltip).join(", "));
            await search("e");
            const names = [...document.querySelectorAll(".node:not(.node__leaf) > * > .node__name")];
            see(names.map((name) => name.textContent).join(", "));
            see("one line each: " + names.every((name) => name.offsetHeight > 0 && name.offsetHeight < 25));
            """);

    assertThat(seen)
        .startsWith("Inconclusive |")
        .contains(
            "Hide: Broken, Hide: Set-up error, Hide: Holds, Hide: Skipped, Hide: Inconclusive")
        .contains("It was not prepared.", "It needs a haystack.", "one line each: true")
        .doesNotContainPattern("(?i)passed|failed|unknown|false");
  }

  @Test
  void aStoryHasItsClaimSourceFiguresChartSqlAndHistory() throws IOException {
    String seen =
        use(
            "red",
            "story",
            """
            await click(".side-nav__link", "Stories");
            for (const row of (await find(".tree", "holds")).querySelectorAll(".node__leaf")) {
              if (row.textContent.includes("holds") && row.textContent.includes("18.6")) row.click();
            }
            await find(".description__text img[alt^='A chart']");
            await look(".test-result");
            see("markup ran: " + (document.querySelector("img[src=x]") !== null));
            await click(".tab a", "History");
            await look(".test-result-history");
            await click(".tab a", "Overview");
            """);

    assertThat(seen)
        .contains("An index serves " + MARKUP, "Source: A. Author", "markup ran: false")
        .contains("Holds. The lookup finds 1 row.")
        .containsPattern("holds lookup: rows .*1 row 77 rows")
        .containsPattern("; from [\\d.]+ ms against [\\d.]+ ms")
        .contains("can differ from the ratio of the two medians")
        .contains("statements.sql", "lookup: Seq Scan on t", "Held in 100%");
  }
}
