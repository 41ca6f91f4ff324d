package io.github.planfacts.suite.judging;

import io.github.planfacts.audit.judging.AuditResult;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.suite.recording.RecordedStatement;
import io.github.planfacts.suite.recording.Sample;
import io.github.planfacts.suite.recording.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The verdicts that have come back, by statement, with their values masked. */
final class Verdicts {
  private final Masking masking;
  private final Function<RecordedStatement, Optional<String>> firstTable;
  private final Map<RecordedStatement, Map<Entry, Found>> found = new HashMap<>();
  private final Map<RecordedStatement, Map<Entry, Found>> risks = new HashMap<>();
  private final Map<RecordedStatement, String> blindSpots = new HashMap<>();

  /** The shapes are those of the binds that it was found with. */
  private record Found(
      String statement, Observation.Evidence evidence, double weight, Set<String> shapes) {}

  Verdicts(Masking masking, Function<RecordedStatement, Optional<String>> firstTable) {
    this.masking = masking;
    this.firstTable = firstTable;
  }

  void add(Sample sample, AuditResult verdict) {
    add(
        sample,
        verdict.findings(),
        found.computeIfAbsent(sample.statement(), any -> new HashMap<>(0)));
    if (!verdict.risks().isEmpty()) {
      add(
          sample,
          verdict.risks(),
          risks.computeIfAbsent(sample.statement(), any -> new HashMap<>()));
    }
    if (!verdict.blindSpots().isEmpty()) {
      blindSpots.put(sample.statement(), String.join(" ", verdict.blindSpots()));
    }
  }

  private void add(Sample sample, List<AuditResult.Item> items, Map<Entry, Found> known) {
    for (AuditResult.Item item : items) {
      Entry entry = new Entry(item.cause(), item.table(), Outline.of(sample.sql()), "");
      Found before = known.get(entry);
      Set<String> shapes = before == null ? new HashSet<>() : before.shapes;
      shapes.add(sample.shape());
      if (before == null || item.weight() > before.weight) {
        known.put(
            entry,
            new Found(
                StatementText.shown(sample.text()),
                masking.evidence(item, sample.sql()),
                item.weight(),
                shapes));
      }
    }
  }

  /** Why the statement does not count as judged, if it does not. */
  Optional<String> obstacle(RecordedStatement statement) {
    if (!found.containsKey(statement)) {
      return Optional.of("No verdict came back for it.");
    }
    return statement.lacksSamples()
        ? Optional.of("It ran with more kinds of values than the audit has room for.")
        : Optional.ofNullable(blindSpots.get(statement));
  }

  List<Observation> observations(RecordedStatement statement) {
    List<Observation> all =
        observations(statement, found).collect(Collectors.toCollection(ArrayList::new));
    statement.repetitions().forEach(repetition -> all.add(nPlusOne(statement, repetition)));
    return all;
  }

  /** A table has none if other values have given the statement a finding on it. */
  List<Observation> risks(RecordedStatement statement) {
    List<String> tables = observations(statement, found).map(next -> next.entry().table()).toList();
    return observations(statement, risks)
        .filter(risk -> !tables.contains(risk.entry().table()))
        .toList();
  }

  private static Stream<Observation> observations(
      RecordedStatement statement, Map<RecordedStatement, Map<Entry, Found>> all) {
    return all.getOrDefault(statement, Map.of()).entrySet().stream()
        .map(
            next ->
                new Observation(
                    next.getKey(),
                    next.getValue().statement,
                    next.getValue().evidence,
                    next.getValue().weight,
                    statement.usage(next.getValue().shapes)));
  }

  private Observation nPlusOne(
      RecordedStatement statement, RecordedStatement.Repetition repetition) {
    String shown = StatementText.shown(statement.text());
    String table =
        firstTable.apply(statement).or(() -> StatementText.firstTable(shown)).orElse("?");
    Site loop = repetition.loop();
    String details =
        """
        Cause    n-plus-one: it is run again for each row or key%s, so the round trips grow with the data.
        Rewrite  Fetch them at once: by a join, an entity graph or batch fetching, or with = ANY (?). This was not tried."""
            .formatted(
                repetition.usage().sites().stream()
                        .anyMatch(site -> site.source().equals(loop.source()))
                    ? ""
                    : ", by the loop at " + loop.source());
    return new Observation(
        new Entry(
            Problem.N_PLUS_ONE, table, Outline.withoutValues(statement.text()), loop.method()),
        shown,
        new Observation.Evidence(
            "The statement reads %s up to %s times in one call."
                .formatted(table, Text.grouped(repetition.most())),
            details,
            "",
            "",
            "",
            "",
            0,
            List.of()),
        repetition.most(),
        repetition.usage());
  }
}
