package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.StoryServers;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.StoryPath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description =
        "Runs stories, and judges their claims. A story is a psql script with its claims in comments.",
    sortOptions = false,
    footer = {
      "%nA story:",
      "  --@ claim A lookup by key takes the index.",
      "  CREATE TABLE t AS SELECT g AS id FROM generate_series(1, 30000) g;",
      "  CREATE INDEX t_id ON t (id);",
      "  ANALYZE t;",
      "  --@ measure lookup",
      "  --@ shows Index Cond: (id = 42)",
      "  --@ lacks Seq Scan",
      "  --@ expect lookup.buffers < 10",
      "  SELECT * FROM t WHERE id = 42;",
      "%nExamples:",
      "  java -jar planfacts-cli.jar run story.sql",
      "  java -jar planfacts-cli.jar run stories --on 16.9,17,18 --out results",
      "  java -jar planfacts-cli.jar run story.sql --on source:postgres+v1.patch",
      "  git bisect run java -jar ~/planfacts-cli.jar run ~/story.sql --on source:."
    })
final class RunCommand implements Callable<Integer> {
  private final BooleanSupplier isStopping;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE_OR_FOLDER",
      description = "A story, or a folder. All the *.sql files below a folder are run.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--on",
      paramLabel = "SERVER,...",
      description =
          "Versions such as 18 or 16.9, or installation:DIR, source:PATH+A.patch or container:IMAGE. By default each story runs where its own '--@ on' says, or else on 18.")
  List<String> on = new ArrayList<>();

  @Mixin OutOption out = new OutOption();

  RunCommand(BooleanSupplier isStopping) {
    this.isStopping = isStopping;
  }

  @Override
  public Integer call() throws IOException {
    Configuration configuration = Configuration.readChecked();
    Map<ServerSpec, List<StoryFile>> byServer = new LinkedHashMap<>();
    List<StoryFile> stories = read();
    List<ServerSpec> asked =
        StoryServers.named(
            on.stream().flatMap(names -> SettingValues.servers(names).stream()).toList(),
            ServerSpec::embedded);
    // Looking for Docker takes longer than a small story does.
    boolean isSet =
        Stream.of(Setting.SERVER, Setting.IMAGE)
            .anyMatch(setting -> configuration.value(setting).isPresent());
    Function<String, ServerSpec> ofVersion =
        isSet
            ? ServerSpec::fromSettings
            : version -> ServerSpec.embedded(configuration.value(Setting.VERSION).orElse(version));
    for (StoryFile story : stories) {
      for (ServerSpec server : asked.isEmpty() ? StoryServers.of(story, ofVersion) : asked) {
        byServer.computeIfAbsent(server, unseen -> new ArrayList<>()).add(story);
      }
    }
    StoryRun run;
    try (RunFiles files = new RunFiles(out.folder(configuration), configuration)) {
      run = new StoryRun(byServer, files, configuration, isStopping);
      WarmUp.forRunning();
      run.run();
      Progress.say(run.table().closingLines(stories));
      RunDrawings.finish(stories, run.table());
      Progress.say("Results: " + files.folder());
    }
    if (byServer.size() > 1) {
      System.out.print("\n" + run.table().text(stories));
    }
    return run.exit().code;
  }

  /** All the mistakes that need no server are told at once, before any is started. */
  private List<StoryFile> read() {
    List<StoryFile> stories = new ArrayList<>();
    List<String> mistakes = new ArrayList<>();
    for (StoryPath story : StoryPath.find(paths)) {
      try {
        stories.add(story.read());
      } catch (SetupException e) {
        mistakes.add(String.valueOf(e.getMessage()));
      }
    }
    if (!mistakes.isEmpty()) {
      throw new SetupException(String.join("\n", mistakes));
    }
    return stories;
  }
}
