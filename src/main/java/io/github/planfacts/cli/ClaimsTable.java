package io.github.planfacts.cli;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.report.evidence.Outcome;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.StoryResult;
import io.github.planfacts.story.bisect.Release;
import io.github.planfacts.story.format.StoryFile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The verdicts of a run, with a column for each server. */
final class ClaimsTable {
  private static final String NOT_APPLIED = "-";
  private static final int LONGEST_CLAIM = 60;

  private final List<ServerSpec> servers;
  private final Map<String, Map<ServerSpec, StoryResult>> byStory = new HashMap<>();

  /** Versions come in rising order, and other builds after them as they were named. */
  ClaimsTable(List<ServerSpec> servers) {
    this.servers =
        servers.stream()
            .sorted(
                Comparator.comparing(
                    server ->
                        isVersion(server)
                            ? Release.of(heading(server), 0)
                            : new Release(Integer.MAX_VALUE, 0)))
            .toList();
  }

  void add(ServerSpec server, StoryResult result) {
    byStory.computeIfAbsent(result.test().story(), unseen -> new HashMap<>()).put(server, result);
  }

  /** The story's results under their servers' names, in the order of the columns. */
  Map<String, StoryResult> resultsOf(StoryFile story) {
    Map<String, StoryResult> results = new LinkedHashMap<>();
    for (ServerSpec server : servers) {
      Optional.ofNullable(byStory.getOrDefault(story.name(), Map.of()).get(server))
          .ifPresent(result -> results.put(heading(server), result));
    }
    return results;
  }

  /** A story's verdict in a word. */
  static String verdict(StoryResult result) {
    boolean isError =
        result
            .failure()
            .filter(error -> !(error instanceof AssertionError) && !TestSignals.isSkip(error))
            .isPresent();
    return isError ? Outcome.SET_UP_ERROR : result.test().outcome().verdictWord();
  }

  /** The count of each verdict, and the claims that this run has not tested anywhere. */
  String closingLines(List<StoryFile> stories) {
    Map<String, Long> counts =
        byStory.values().stream()
            .flatMap(results -> results.values().stream())
            .collect(
                Collectors.groupingBy(ClaimsTable::verdict, TreeMap::new, Collectors.counting()));
    Stream<String> untested =
        stories.stream()
            .flatMap(
                story ->
                    story.directives().stream()
                        .filter(
                            claim ->
                                byStory.containsKey(story.name())
                                    && byStory
                                        .getOrDefault(story.name(), Map.of())
                                        .values()
                                        .stream()
                                        .allMatch(result -> result.unapplied().contains(claim)))
                        .map(
                            claim ->
                                "Applied on no server: %s, line %s: %s"
                                    .formatted(
                                        story.name(),
                                        claim.place().line(),
                                        Passwords.masked(claim.text()))));
    String verdicts =
        counts.entrySet().stream()
            .map(count -> count.getKey() + " " + count.getValue())
            .collect(Collectors.joining(", ", "Verdicts: ", ""));
    return Stream.concat(untested, Stream.of(verdicts)).collect(Collectors.joining("\n"));
  }

  /** Under each story stand those of its claims that did not simply hold wherever it ran. */
  String text(List<StoryFile> stories) {
    List<ServerSpec> builds = servers.stream().filter(server -> !isVersion(server)).toList();
    List<String> headings =
        servers.stream()
            .map(
                server ->
                    isVersion(server) ? heading(server) : "[" + (builds.indexOf(server) + 1) + "]")
            .toList();
    Table table = new Table(Stream.concat(Stream.of("Claim"), headings.stream()).toList());
    for (StoryFile story : stories) {
      Map<ServerSpec, StoryResult> results = byStory.getOrDefault(story.name(), Map.of());
      table.add(row(story.name(), results, ClaimsTable::verdict));
      List<String> names =
          servers.stream()
              .flatMap(server -> Stream.ofNullable(results.get(server)))
              .flatMap(ClaimsTable::claims)
              .map(Fact::name)
              .distinct()
              .toList();
      for (String name : names) {
        if (stories.size() == 1
            || !results.values().stream()
                .allMatch(result -> verdict(result, name).equals("holds"))) {
          table.add(
              row(
                  "- " + StringUtils.abbreviateMiddle(name, "...", LONGEST_CLAIM),
                  results,
                  result -> verdict(result, name)));
        }
      }
    }
    return table.text()
        + IntStream.range(0, builds.size())
            .mapToObj(at -> "[" + (at + 1) + "] " + builds.get(at) + "\n")
            .collect(Collectors.joining());
  }

  private List<String> row(
      String title, Map<ServerSpec, StoryResult> results, Function<StoryResult, String> cell) {
    return Stream.concat(
            Stream.of(title),
            servers.stream()
                .map(
                    server ->
                        Optional.ofNullable(results.get(server)).map(cell).orElse(NOT_APPLIED)))
        .toList();
  }

  private static String verdict(StoryResult result, String claim) {
    return claims(result)
        .filter(fact -> fact.name().equals(claim))
        .reduce(
            (one, other) ->
                Judgement.worse(one.verdict(), other.verdict()) == one.verdict() ? one : other)
        .map(Fact::verdictWord)
        .orElse(NOT_APPLIED);
  }

  private static Stream<Fact> claims(StoryResult result) {
    return result.test().facts().stream().filter(fact -> fact.verdict() != Verdict.REPORTED);
  }

  private static boolean isVersion(ServerSpec server) {
    return server.toString().matches("embedded [\\d.]+");
  }

  private static String heading(ServerSpec version) {
    return version.toString().replace("embedded ", "");
  }
}
