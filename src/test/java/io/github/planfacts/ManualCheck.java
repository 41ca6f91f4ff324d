package io.github.planfacts;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.machine.Command;
import io.github.planfacts.checks.WorkDirs;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.Manual;
import io.github.planfacts.support.Manual.Example;
import io.github.planfacts.support.RunTests;
import io.github.planfacts.support.TestServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Does what the manual tells its reader to do. {@link ManualTest} says who runs the rest. */
class ManualCheck {
  private static final Pattern EXIT_CODE = Pattern.compile("# exits with (\\d+)");

  @TempDir(factory = WorkDirs.class)
  Path folder;

  /** The folder has what a clone has after {@code ./mvnw package}. */
  @BeforeEach
  void standInForAClone() throws IOException {
    for (String part : List.of("src", "target")) {
      Files.createSymbolicLink(folder.resolve(part), Path.of(part).toAbsolutePath());
    }
  }

  @ParameterizedTest
  @MethodSource("io.github.planfacts.support.Manual#pages")
  void aPagesCommandsWorkInOrderAndPrintWhatItShows(Path page) throws IOException {
    String output = "";
    for (Example example : Manual.examples(page)) {
      if (example.isFile()) {
        Files.writeString(folder.resolve(example.name()), example.text());
      } else if (example.isOutput()) {
        assertThat(comparable(output)).as(output).containsSubsequence(comparable(example.text()));
      }
      for (String command : example.commands().stream().filter(Manual::isQuick).toList()) {
        if (command.contains("--pgbench")) {
          Client.require("pgbench", "14");
        }
        output = run(command, Map.of("PLANFACTS_REPS", "3", "PLANFACTS_INSTRUCTIONS", "off"));
      }
    }
  }

  /** Times differ from run to run, so of a row with a change in percent only the label counts. */
  private static List<String> comparable(String output) {
    return output
        .lines()
        .filter(line -> !line.isBlank())
        .map(line -> line.replaceFirst(" +[\\d.,]+ +[\\d.,]+ +[-+][\\d.,]+% .*", " and its times"))
        .map(line -> line.strip().replaceAll(" +", " "))
        .toList();
  }

  /** The command must exit with 0, unless its comment names another code. */
  private String run(String command, Map<String, String> variables) throws IOException {
    ProcessBuilder shell = Command.builder(List.of("sh", "-c", command), folder);
    Map<String, String> environment = shell.environment();
    environment.keySet().removeIf(name -> name.matches("PLANFACTS_.*|RESULTS_DIR"));
    environment.put("PLANFACTS_RESULTS", folder.resolve("results").toString());
    environment.putAll(variables);
    environment.put(
        "PATH", Path.of(System.getProperty("java.home"), "bin") + ":" + environment.get("PATH"));

    Command.Result result = Command.run(shell, Duration.ofMinutes(10));

    Matcher code = EXIT_CODE.matcher(command);
    assertThat(result.exitCode())
        .as("%s%n%s", command, result.output())
        .isEqualTo(code.find() ? Integer.parseInt(code.group(1)) : 0);
    return result.output();
  }

  @Test
  void psqlRunsEveryStory() throws IOException {
    Client psql = Client.require("psql", TestServer.VERSION);
    List<Example> stories =
        Manual.examples().filter(block -> block.text().contains("--@")).toList();
    assertThat(stories).isNotEmpty();
    for (Example story : stories) {
      Path file = Files.writeString(folder.resolve("story.sql"), story.text());
      try (Database database = TestServer.get().createDatabase(Dataset.empty())) {
        psql.run(database.dataSource(), "-Xq", "--set=ON_ERROR_STOP=1", "--file=" + file);
      }
    }
  }

  @Test
  void anExportGivesAnEmptyTableProductionsSize() throws IOException {
    runOnProduction("psql", Manual.named("export-sizes"));
    Sizes sizes = Sizes.read(folder.resolve("production.sizes"));

    try (Database test = TestServer.get().createDatabase(Dataset.empty());
        PgSession db = PgSession.open(test.dataSource())) {
      db.execute("CREATE TABLE orders (id int)");
      assertHasProductionsRows(db.explain(Sql.of("TABLE orders").at(sizes)));
    }
  }

  @Test
  void aDumpMakesAStandIn() throws IOException {
    TestServer.get().require(Capability.STAND_IN);
    runOnProduction("pg_dump", Manual.named("dump-statistics"));
    Dataset dump = Dataset.fromStatistics(folder.resolve("production.sql"));

    try (Database standIn = TestServer.get().createDatabase(dump);
        PgSession db = PgSession.open(standIn.dataSource())) {
      assertHasProductionsRows(db.explain("TABLE orders"));
    }
  }

  private static void assertHasProductionsRows(Plan plan) {
    assertThat(plan.root().number("Plan Rows")).hasValue(20_000);
  }

  private void runOnProduction(String client, String command) throws IOException {
    Path program = Client.require(client, TestServer.VERSION).program();
    try (Database production = TestServer.get().createDatabase(Dataset.empty());
        PgSession db = PgSession.open(production.dataSource())) {
      db.execute("CREATE TABLE orders AS SELECT generate_series(1, 20000) AS id; ANALYZE orders");
      PGSimpleDataSource source = (PGSimpleDataSource) production.dataSource();
      run(
          command,
          Map.of(
              "PRODUCTION",
              "postgresql://%s@%s:%d/%s"
                  .formatted(
                      source.getUser(),
                      source.getServerNames()[0],
                      source.getPortNumbers()[0],
                      production.name()),
              "PGPASSWORD",
              source.getPassword(),
              "PATH",
              program.getParent() + ":" + System.getenv("PATH")));
    }
  }

  @Test
  void everyWholeClassCompilesAndPassesWithOnlyJUnitAndTheDriver() throws Exception {
    String classPath = ChildJvm.classPathOf("junit|postgresql") + File.pathSeparator + folder;
    List<String> names = new ArrayList<>();
    for (String example :
        Manual.examples().filter(Example::isWholeClass).map(Example::text).toList()) {
      String name = example.replaceFirst("(?s).*?\nclass (\\w+).*", "$1");
      Path source = Files.writeString(folder.resolve(name + ".java"), example);
      assertThat(
              ToolProvider.getSystemJavaCompiler()
                  .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
          .as(name)
          .isZero();
      names.add(name);
    }

    Map<String, String> settings =
        Map.of(
            "planfacts.server",
            "embedded",
            "planfacts.results",
            folder.resolve("results").toString());
    try (ChildJvm tests =
        ChildJvm.start(classPath, settings, RunTests.class, names.toArray(String[]::new))) {
      assertThat(tests.awaitExit()).as(tests::output).isZero();
      assertThat(tests.awaitLine("[planfacts] Claims: ")).startsWith(names.size() + " hold");
    }
  }
}
