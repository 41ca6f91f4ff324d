package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.text.Mail;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.StoryResult;
import io.github.planfacts.story.StoryServers;
import io.github.planfacts.story.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "compare",
    description =
        "Compares two builds, or one under two settings, by your own SQL and pgbench scripts. It prints a table for a mail.",
    sortOptions = false,
    footer = {
      "%nIt fails if a result or a plan differs, or if the candidate takes more buffers, over 25%% more time or over 2%% more instructions.",
      "%nExamples:",
      "  java -jar planfacts-cli.jar compare story.sql --baseline 17 --candidate 18",
      "  java -jar planfacts-cli.jar compare story.sql --baseline 18 --candidate 18 \\",
      "      --candidate-set jit=off",
      "  java -jar planfacts-cli.jar compare setup.sql --pgbench pay.sql \\",
      "      --clients 1,4 --candidate source:postgres+v1.patch"
    })
final class CompareCommand implements Callable<Integer> {
  private static final Pattern REJECTS_SETTING =
      Pattern.compile(
          "given to ServerSpec\\.with|\\.conf\" contains errors|its sessions have a value of their own");

  private final BooleanSupplier isStopping;

  @Spec @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      description =
          "A psql script that sets up the database. Each statement under a '--@ measure NAME' is compared.")
  Path file = Path.of("");

  @Option(
      names = "--baseline",
      paramLabel = "SERVER",
      description =
          "A version such as 18 or 16.9, or installation:DIR, source:PATH+A.patch or container:IMAGE. For a patched source as the candidate, it is by default that source unpatched.")
  @Nullable String baseline;

  @Option(
      names = "--candidate",
      required = true,
      paramLabel = "SERVER",
      description = "The build that is judged.")
  String candidate = "";

  @Option(
      names = "--baseline-set",
      paramLabel = "NAME=VALUE",
      description = "A setting that the baseline starts with.")
  List<String> baselineSettings = new ArrayList<>();

  @Option(
      names = "--candidate-set",
      paramLabel = "NAME=VALUE",
      description = "A setting that the candidate starts with.")
  List<String> candidateSettings = new ArrayList<>();

  @Option(
      names = "--pgbench",
      paramLabel = "SCRIPT",
      description = "A script as pgbench -f takes it, which runs after FILE.")
  List<Path> scripts = new ArrayList<>();

  @Option(
      names = "--clients",
      split = ",",
      paramLabel = "N",
      description = "The numbers of clients for each script. The default is 1.")
  List<Integer> clients = new ArrayList<>();

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of each run of pgbench. The default is 1.")
  int seconds = 1;

  @Option(
      names = "--protocol",
      paramLabel = "NAME",
      description = "For pgbench: simple, extended or prepared.")
  @Nullable String protocol;

  @Option(
      names = "--define",
      paramLabel = "NAME=VALUE",
      description = "A variable for the scripts, such as scale=10.")
  Map<String, String> variables = new LinkedHashMap<>();

  @Mixin OutOption out = new OutOption();

  CompareCommand(BooleanSupplier isStopping) {
    this.isStopping = isStopping;
  }

  @Override
  public Integer call() throws IOException {
    Configuration configuration = Configuration.readChecked();
    Workload workload = Workload.of(file).with(pgbench(configuration));
    workload.requireWork();
    ServerSpec ofCandidate = with(server(candidate), candidateSettings);
    ServerSpec ofBaseline =
        with(baseline == null ? unpatched() : server(baseline), baselineSettings);
    try (RunFiles files = new RunFiles(out.folder(configuration), configuration)) {
      BuildComparison builds;
      try {
        builds = BuildComparison.start(ofBaseline, ofCandidate, Dataset.empty());
      } catch (RuntimeException e) {
        return withoutServers(e, files);
      }
      try (builds) {
        return compare(workload, builds, files).code;
      }
    }
  }

  private Exit compare(Workload workload, BuildComparison builds, RunFiles files) {
    if (!scripts.isEmpty()) {
      requirePgbench(builds);
    }
    builds.bench().reproduction().ranWith(arguments());
    builds.bench().builds().all().stream()
        .limit(2)
        .forEach(build -> files.metadata(build.role(), build.server().metadata()));
    StoryResult result = StoryResult.of(workload, name(), builds, files);
    if (isStopping.getAsBoolean()) {
      return Exit.WRONG;
    }
    files.record(result.test());
    Exit exit = Ending.exitOf(result).orElse(Exit.NO_SERVER);
    String verdict = ComparisonVerdict.of(result);
    if (result.test().facts().stream().anyMatch(fact -> fact.verdict() != Verdict.REPORTED)) {
      String table =
          Mail.cut(Mail.paragraph(verdict + "\n" + ComparisonVerdict.LIMITS)) + "\n" + builds;
      System.out.println("\n" + table);
      result.evidence().results().write("builds.txt", table);
    }
    Ending.printFailures(result);
    Ending.sayChanges(result.evidence().drawings().changeFiles());
    Progress.say(verdict + "\nResults: " + files.folder());
    return exit;
  }

  /** A server that rejects a setting was had, and it is the command that is wrong. */
  private int withoutServers(RuntimeException e, RunFiles files) {
    String message = String.valueOf(e.getMessage());
    if (!(e instanceof SetupException) && !TestSignals.isSkip(e)) {
      throw e;
    }
    if (REJECTS_SETTING.matcher(message).find()) {
      throw new SetupException(
          message.replace("ServerSpec.with", "--baseline-set or --candidate-set"), e);
    }
    files.record(StoryResult.notRun(name(), candidate, e, files).test());
    System.err.println(message);
    return Exit.NO_SERVER.code;
  }

  private static void requirePgbench(BuildComparison builds) {
    try {
      builds.pgbench();
    } catch (RuntimeException e) {
      throw TestSignals.isSkip(e) ? new SetupException(String.valueOf(e.getMessage())) : e;
    }
  }

  private Pgbench[] pgbench(Configuration configuration) {
    if (scripts.isEmpty()
        && Stream.of("--clients", "--seconds", "--protocol", "--define")
            .anyMatch(parsed()::hasMatchedOption)) {
      throw new SetupException(
          "--clients, --seconds, --protocol and --define are for pgbench. Add --pgbench SCRIPT, or leave them out.");
    }
    if (!scripts.isEmpty() && configuration.timingsOff()) {
      throw new SetupException(
          "A pgbench script is compared by its times alone, and planfacts.timings is off. Leave one out.");
    }
    List<Pgbench> all = new ArrayList<>();
    for (Path path : scripts) {
      Pgbench script = protocol == null ? Pgbench.of(path) : Pgbench.of(path).protocol(protocol);
      for (Map.Entry<String, String> variable : variables.entrySet()) {
        script = script.define(variable.getKey(), variable.getValue());
      }
      for (int count : clients.isEmpty() ? List.of(1) : clients) {
        all.add(script.clients(count).seconds(seconds));
      }
    }
    return all.toArray(Pgbench[]::new);
  }

  private static ServerSpec server(String name) {
    if (!name.contains(":") && name.contains("/")) {
      throw new SetupException(
          "Write installation:%s for a compiled PostgreSQL, or source:%<s for its source."
              .formatted(name));
    }
    return StoryServers.named(List.of(name), ServerSpec::embedded).get(0);
  }

  private ServerSpec unpatched() {
    return BuildComparison.withoutPatches(candidate)
        .orElseThrow(
            () -> new SetupException("Name the build to compare with, as in --baseline 18."));
  }

  private static ServerSpec with(ServerSpec server, List<String> settings) {
    if (settings.stream()
        .anyMatch(pair -> !pair.contains("=") || pair.matches(".*;\\s*[\\w.]+=.*"))) {
      throw new SetupException(
          "Write one name=value for each option, as in --candidate-set work_mem=64MB --candidate-set jit=off.");
    }
    ServerSpec spec = server;
    for (Map.Entry<String, String> setting : SettingValues.pairs(settings).entrySet()) {
      spec = spec.with(setting.getKey(), setting.getValue());
    }
    return spec;
  }

  /** The command's own words, without the folder that is this user's alone. */
  private List<String> arguments() {
    List<String> words = new ArrayList<>(parsed().originalArgs());
    int at = words.indexOf("--out");
    if (at >= 0) {
      words.subList(at, at + 2).clear();
    }
    words.removeIf(word -> word.startsWith("--out="));
    return words;
  }

  private CommandLine.ParseResult parsed() {
    return Objects.requireNonNull(spec).commandLine().getParseResult();
  }

  private String name() {
    return String.valueOf(file.getFileName());
  }
}
