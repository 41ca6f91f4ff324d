package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.evidence.PlanDrawings;
import io.github.planfacts.report.evidence.ResultsFolder;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.EmbeddedReleases;
import io.github.planfacts.story.bisect.Bisection;
import io.github.planfacts.story.bisect.BisectionReport;
import io.github.planfacts.story.bisect.Release;
import io.github.planfacts.story.format.StoryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bisect",
    description =
        "Finds the releases in which a script's plans or their buffers changed. The script needs no claims: a plain EXPLAIN, or a line '--@ measure NAME' above a statement, is enough.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  java -jar planfacts-cli.jar bisect bug-report.sql",
      "  java -jar planfacts-cli.jar bisect story.sql --from 16.4 --to 17 --out results"
    })
final class BisectCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "A psql script.")
  Path file = Path.of("");

  @Option(
      names = "--from",
      paramLabel = "VERSION",
      description = "The first version or release (default: ${DEFAULT-VALUE}).")
  String from = String.valueOf(Versions.OLDEST);

  @Option(
      names = "--to",
      paramLabel = "VERSION",
      description = "The last version or release (default: ${DEFAULT-VALUE}).")
  String to = String.valueOf(Versions.NEWEST);

  @Option(
      names = "--every",
      description =
          "Tries every release, to find a change that a later release of the same version undid. Each takes 60 MB of disk.")
  boolean triesEvery;

  @Mixin OutOption out = new OutOption();

  @Override
  public Integer call() throws IOException {
    Configuration configuration = Configuration.readChecked();
    Release first = Release.of(from, 0);
    Release last = Release.of(to, Integer.MAX_VALUE);
    if (first.compareTo(last) >= 0) {
      throw new SetupException("--from must name an earlier release than --to.");
    }
    if (Files.isDirectory(file)) {
      throw new SetupException(
          file + " is a folder, and bisect takes one script. Name a file in it.");
    }
    StoryFile script = StoryFile.read(file, String.valueOf(file.getFileName()));
    if (script.measures().isEmpty()
        && !script.words().contains("explain")
        && script.included().isEmpty()) {
      throw BisectionReport.nothingToCompare(script);
    }
    List<Release> releases;
    try {
      releases = published(first, last, configuration);
    } catch (SetupException e) {
      return noServer(e);
    }
    try (ResultsFolder results = ResultsFolder.open(out.folder(configuration))) {
      BisectionReport report = new Bisection(script, releases, triesEvery).search();

      results.write("changes.csv", report.csv());
      results.write("changes.txt", report.text());
      results.write(
          "run_metadata.csv",
          Csv.row("key", "value", "scope")
              + Csv.row("changes_format", BisectionReport.FORMAT, "run"));
      Ending.sayChanges(PlanDrawings.saveChanges(results, "changes", report.drawings()));
      Progress.say("Results: " + results.path());
      System.out.print("\n" + report.text());
      if (report.missingServer().isEmpty()) {
        report.requireComparison(script);
      }
      return report.missingServer().map(BisectCommand::noServer).orElse(Exit.FINE.code);
    }
  }

  private List<Release> published(Release first, Release last, Configuration configuration)
      throws IOException {
    List<Release> releases =
        EmbeddedReleases.published(DefaultRepository.url(configuration), configuration).stream()
            .map(version -> Release.parse(version, 0))
            .filter(release -> release.compareTo(first) >= 0 && release.compareTo(last) <= 0)
            .toList();
    if (releases.size() < 2) {
      throw new SetupException(
          "Binaries are published of %s from %s to %s, and a search needs two. Widen the range."
              .formatted(Text.counted(releases.size(), "release"), from, to));
    }
    return releases;
  }

  private static int noServer(RuntimeException why) {
    System.err.println(why.getMessage());
    return Exit.NO_SERVER.code;
  }
}
