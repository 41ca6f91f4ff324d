package io.github.planfacts;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.Manual;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.OnStandIn;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;

/** The manual's examples, commands and links. {@link ManualCheck} runs its whole Java examples. */
class ManualTest extends OnStandIn {
  private static List<Path> javaFiles(String root) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(root))) {
      return files.filter(file -> file.toString().endsWith(".java")).toList();
    }
  }

  private static String read(Path file) {
    return Uncheck.get(() -> Files.readString(file));
  }

  @Test
  void anExampleWithoutImportsIsATestOfAnExampleProject() throws IOException {
    List<String> sources = javaFiles("src/examples").stream().map(ManualTest::read).toList();

    assertThat(Manual.example("README.md", "java").lines()).hasSizeLessThanOrEqualTo(15);
    assertThat(Manual.javaExamples(false))
        .isNotEmpty()
        .allMatch(example -> sources.stream().anyMatch(source -> source.endsWith(example)));
  }

  @Test
  void productionsSettingsReachAStandIn() {
    Database production = create(Dataset.empty());
    List<String> output;
    try (PgSession db =
        PgSession.open(
            production.dataSource(Map.of("random_page_cost", "1.1", "work_mem", "24MB")))) {
      output = OnScripts.rows(db, Manual.example("docs/stand-ins.md", "sql"));
    }
    String dump =
        "CREATE DATABASE %s;\n\\connect %<s\n".formatted(production.name()) + Dumps.LARGE_SHOP;
    PgSession standIn = open(create(standIn(dump + String.join("\n", output))));

    assertThat(
            standIn.rows(
                Sql.of("SELECT current_setting('random_page_cost'), current_setting('work_mem')")))
        .containsExactly(List.of("1.1", "24MB"));
  }

  @Test
  void theCommentAdmitsPlanfactsToAServer() {
    try (SharedServer shared = new SharedServer()) {
      shared.admin().execute(Manual.example("docs/servers.md", "sql").replace("mydb", shared.role));

      try (PostgresServer server = ServerSpec.external(shared.url()).start()) {
        assertThat(server.version()).isEqualTo(TestServer.get().version());
      }
    }
  }

  @Test
  void theBaselineIsThatOfItsStatement() throws IOException {
    Files.writeString(
        folder.resolve("page.txt"), Manual.example("docs/guarding-queries.md", "text"));
    PgSession db = open(create(Dataset.empty()));
    db.execute(
        "CREATE TABLE orders AS SELECT g AS customer, g AS total FROM generate_series(1, 5000) g");
    db.execute("CREATE INDEX by_customer ON orders (customer); ANALYZE orders");
    Plan plan = db.explainAnalyze(Sql.of("SELECT * FROM orders WHERE customer = ?", 42));

    Given.setting(
        "planfacts.baselineDir", folder.toString(), () -> assertThat(plan).matchesBaseline("page"));
  }

  @Test
  void commandsNameStoriesThatExist() throws IOException {
    List<Path> tests = javaFiles("src/test/java");

    assertThat(
            Manual.pages().stream()
                .flatMap(page -> Manual.find(page, "-Dit\\.test='?(\\w+)(?:\\$(\\w+))?")))
        .isNotEmpty()
        .allSatisfy(
            name ->
                assertThat(tests.stream().filter(file -> file.endsWith(name.group(1) + ".java")))
                    .as(name.group())
                    .anyMatch(
                        file ->
                            name.group(2) == null
                                || read(file).contains("class " + name.group(2) + " ")));
  }

  @Test
  void linksLeadToFilesAndHeadings() {
    for (Path page : Manual.pages()) {
      for (MatchResult link :
          Manual.find(page, "]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)").toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("A link in %s", page).exists();
        if (link.group(2) != null) {
          assertThat(Manual.find(target, "(?m)^#+ (.+)").map(heading -> anchor(heading.group(1))))
              .as("A link from %s to %s", page, target)
              .contains(link.group(2));
        }
      }
    }
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  @Test
  void theCatalogueHasALineForEachStoryUnderItsFirstVersion() {
    Path folder = Path.of("src/test/stories/releases");

    assertThat(
            Manual.find(
                Path.of("docs/versions.md"),
                "(?m)^\\| (\\d+)(\\.?)[^|]*\\|.*/releases/(.+\\.sql)\\) \\|$"))
        .allMatch(
            line ->
                line.group(3).startsWith(line.group(2).isEmpty() ? line.group(1) + "-" : "minor-"))
        .extracting(line -> line.group(3))
        .containsExactlyInAnyOrder(folder.toFile().list());
  }

  @Test
  void everyDirectiveIsDocumented() {
    assertThat(Path.of("docs/sql-stories.md"))
        .content()
        .contains(Stream.of(Keyword.values()).map(keyword -> "`" + keyword.word() + " ").toList());
  }

  @Test
  void everySettingIsDocumented() {
    assertThat(Path.of("docs/servers.md"))
        .content()
        .contains(
            Arrays.stream(Setting.values()).map(next -> "`" + next.property() + "`").toList());
  }

  @Test
  void everyCauseHasItsSection() {
    assertThat(
            Manual.find(Path.of("docs/causes.md"), "(?m)^## (.+)").map(heading -> heading.group(1)))
        .containsExactlyElementsOf(Arrays.stream(Cause.values()).map(Cause::label).toList());
  }
}
