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
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.support.Dumps;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.Manual;
import io.github.planfacts.support.Manual.Example;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.OnStandIn;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;

/**
 * The manual's examples, links, names and length. Each fenced block is run in one of these ways:
 *
 * <ul>
 *   <li>{@link ManualCheck} saves each file, runs each {@code java} command and each whole class,
 *       and compares the output that a page shows.
 *   <li>Any other command stands word for word in a script in .ci.
 *   <li>A test or a script takes a block by its name, with {@link Manual#named} or .ci/block.
 *   <li>Other Java and XML are quoted from a project in src/examples, which .ci/examples builds.
 * </ul>
 */
class ManualTest extends OnStandIn {
  private static List<Path> files(String root, String names) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(root))) {
      return files
          .filter(file -> Files.isRegularFile(file) && file.getFileName().toString().matches(names))
          .toList();
    }
  }

  private static String read(Path file) {
    return Uncheck.get(() -> Files.readString(file));
  }

  private static String text(String root, String names) throws IOException {
    return files(root, names).stream().map(ManualTest::read).collect(Collectors.joining("\n"));
  }

  private static String unindented(String code) {
    return code.replaceAll("(?m)^ +", "");
  }

  private static String withoutComments(String script) {
    return script.replaceAll("(?m)(^| +)#.*", "");
  }

  @Test
  void everyBlockIsRun() throws IOException {
    String scripts = withoutComments(text(".ci", ".*"));
    String tests = text("src/test/java", ".*(Test|Check)\\.java");
    String projects = unindented(text("src/examples", ".*\\.java|pom\\.xml"));
    for (Path page : Manual.pages()) {
      assertThat(read(page).replaceAll(Manual.BLOCK, ""))
          .as("%s, outside the blocks that start in the first column", page)
          .doesNotContain("```", "~~~", "<pre", "\n\n    ");
      List<Example> examples = Manual.examples(page);
      for (int at = 0; at < examples.size(); at++) {
        Example example = examples.get(at);
        boolean isRun;
        if (example.isFile()) {
          isRun =
              read(page).contains("`" + example.name() + "`:\n\n```")
                  && examples.stream()
                      .skip(at)
                      .flatMap(later -> later.commands().stream().filter(Manual::isQuick))
                      .anyMatch(command -> List.of(command.split(" ")).contains(example.name()));
        } else if (!example.name().isEmpty()) {
          isRun =
              tests.contains("Manual.named(\"" + example.name() + "\")")
                  || has(scripts, "\\.ci/block " + Pattern.quote(example.name()) + "[ )]");
        } else if (example.isOutput()) {
          List<String> above = at == 0 ? List.of() : examples.get(at - 1).commands();
          isRun = !above.isEmpty() && Manual.isQuick(above.get(above.size() - 1));
        } else if (!example.commands().isEmpty()) {
          isRun =
              example.commands().stream()
                  .allMatch(line -> Manual.isQuick(line) || runs(scripts, line));
        } else {
          isRun = example.isWholeClass() || projects.contains(unindented(example.text()));
        }
        assertThat(isRun)
            .withFailMessage(
                "Nothing runs this block of %s. ManualTest's Javadoc tells how to run it.%n%s",
                page, example.text())
            .isTrue();
      }
    }
  }

  /** A script may set variables before the command, quieten Maven, and keep the output. */
  private static boolean runs(String scripts, String command) {
    return has(
        scripts.replaceAll("mvnw( -[Bq])+", "mvnw"),
        "(?m)^ *(\\w+=\\S+ )*" + Pattern.quote(withoutComments(command)) + "( \\| tee \\S+)?$");
  }

  private static boolean has(String text, String regex) {
    return Pattern.compile(regex).matcher(text).find();
  }

  @Test
  void theManualIsFivePagesOfAtMost15700Words() throws IOException {
    assertThat(files("docs", ".*\\.md"))
        .map(page -> page.getFileName().toString())
        .containsExactlyInAnyOrder(
            "stories.md", "builds.md", "your-queries.md", "reference.md", "internals.md");
    assertThat(new StringTokenizer(text("docs", ".*\\.md")).countTokens())
        .isLessThanOrEqualTo(15_700);
  }

  @Test
  void noLineIsOver200Characters() {
    assertThat(pagesAndTheChangelog().flatMap(page -> read(page).lines()))
        .filteredOn(line -> line.length() > 200)
        .isEmpty();
  }

  private static Stream<Path> pagesAndTheChangelog() {
    return Stream.concat(Manual.pages().stream(), Stream.of(Path.of("CHANGELOG.md")));
  }

  @Test
  void thePagesThatTheSourcesNameExist() throws IOException {
    assertThat(
            files("src", ".*\\.(java|properties|sql)").stream()
                .flatMap(file -> Manual.find(file, "docs/[\\w-]+\\.md"))
                .map(page -> Path.of(page.group())))
        .isNotEmpty()
        .isSubsetOf(Manual.pages());
  }

  @Test
  void productionsSettingsReachAStandIn() {
    Database production = create(Dataset.empty());
    List<String> output;
    try (PgSession db =
        PgSession.open(
            production.dataSource(Map.of("random_page_cost", "1.1", "work_mem", "24MB")))) {
      output = OnScripts.rows(db, Manual.named("planner-settings"));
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
      shared.admin().execute(Manual.named("server-comment").replace("mydb", shared.role));

      try (PostgresServer server = ServerSpec.external(shared.url()).start()) {
        assertThat(server.version()).isEqualTo(TestServer.get().version());
      }
    }
  }

  @Test
  void theStoredBaselineIsThatOfItsStatement() throws IOException {
    Files.writeString(folder.resolve("page.txt"), Manual.named("stored-baseline"));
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
    List<Path> tests = files("src/test/java", ".*\\.java");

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
    for (Path page : pagesAndTheChangelog().toList()) {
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
  void theCatalogueHasEachStoryUnderItsFirstVersion() {
    List<String> listed = new ArrayList<>();
    for (MatchResult item :
        Manual.find(Path.of("docs/stories.md"), "(?m)^- \\*\\*(\\d+|Minor).*(?:\n  .*)*")
            .toList()) {
      List<String> stories =
          Pattern.compile("/releases/([^)]+)")
              .matcher(item.group())
              .results()
              .map(link -> link.group(1))
              .toList();
      assertThat(stories)
          .allMatch(name -> name.startsWith(item.group(1).toLowerCase(Locale.ROOT) + "-"));
      listed.addAll(stories);
    }

    assertThat(listed)
        .containsExactlyInAnyOrder(Path.of("src/test/stories/releases").toFile().list());
  }

  @Test
  void everyStoryClassIsInAGuide() throws IOException {
    assertThat(text("docs", "(stories|builds)\\.md"))
        .contains(
            files("src/test/java", ".*IT\\.java").stream()
                .map(file -> file.getFileName().toString().replace(".java", "`"))
                .toList());
  }

  private static String reference(String heading) {
    return Manual.find(Path.of("docs/reference.md"), "(?ms)^#+ " + heading + "$(.*?)^#")
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void everyDirectiveIsUnderItsHeading() {
    assertThat(reference("Directives"))
        .contains(Stream.of(Keyword.values()).map(keyword -> "`" + keyword.word() + " ").toList());
  }

  @Test
  void everySettingIsUnderItsHeading() {
    assertThat(reference("Settings"))
        .contains(Stream.of(Setting.values()).map(next -> "`" + next.property() + "`").toList());
  }

  @Test
  void everyCauseHasItsRow() {
    assertThat(reference("Causes"))
        .contains(Stream.of(Cause.values()).map(cause -> "\n| `" + cause.label() + "` |").toList())
        .contains("\n| `" + Problem.N_PLUS_ONE + "` |");
  }
}
