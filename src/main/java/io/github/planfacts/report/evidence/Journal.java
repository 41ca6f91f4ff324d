package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.chart.SpreadChart;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.run.StoryAnswer;
import io.github.planfacts.report.run.UnraisedClaim;
import io.github.planfacts.report.timing.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * Records what one test measured. Plans, samples and charts are written to its folder as they
 * arrive.
 */
public final class Journal implements EvidenceListener {
  private static final int MOST_STATEMENTS = 200;
  private static final int LONGEST_STATEMENT = 5_000;

  private final ResultsFolder results;
  private final String folder;
  private final Map<String, String> published;
  private final Map<Plan, PlanFiles> plans = new LinkedHashMap<>();
  private final PlanDrawings drawings;
  private final Map<String, Samples> samples = new LinkedHashMap<>();
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final Map<String, Exhibit> exhibits = new LinkedHashMap<>();
  private final Map<String, StringBuilder> logs = new HashMap<>();
  private final Set<String> statements = new LinkedHashSet<>();
  private final List<Fact> facts = new ArrayList<>();
  private final Map<Object, Fact> unreadVerdicts = new LinkedHashMap<>();
  private final List<UnraisedClaim> unraised = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Set<String> startedServers = new TreeSet<>();
  private Optional<String> servers = Optional.empty();
  private StoryAnswer answer = StoryAnswer.NONE;
  private boolean hasOwnClaim;
  private boolean isOtherExperiment;

  /** A plan, and the files that hold it as text and as JSON. */
  public record PlanFiles(Plan plan, PlanOrigin origin, Path text, Path json) {}

  /**
   * Creates a journal that writes to {@code folder} inside the results folder.
   *
   * @param published the figures that the claim's source published, by fact name
   */
  public Journal(ResultsFolder results, String folder, Map<String, String> published) {
    this.results = results;
    this.folder = folder;
    this.drawings = new PlanDrawings(results, folder);
    this.published = new LinkedHashMap<>(published);
  }

  @Override
  public synchronized void onPlan(Plan plan) {
    plan.origin().ifPresent(origin -> plans.computeIfAbsent(plan, key -> save(key, origin)));
  }

  private PlanFiles save(Plan plan, PlanOrigin origin) {
    String name =
        String.format(
            Locale.ROOT, "%s/%02d_%s", folder, plans.size() + 1, Text.fileName(origin.name()));
    drawings.add(plan, name + ".svg");
    return new PlanFiles(
        plan,
        origin,
        results.write(name + ".txt", origin.text(plan) + "\n"),
        results.write(name + ".json", origin.json() + "\n"));
  }

  @Override
  public void onPlansJudged(Fact claim, List<Focus> about) {
    drawings.claims().add(claim, about);
  }

  @Override
  public AssertionError onFailure(Fact fact, AssertionError error) {
    drawings.claims().addFailure(fact, error);
    return error;
  }

  @Override
  public void onPlansCompared(String name, Plan baseline, Plan candidate) {
    drawings.addCompared(name, baseline, candidate);
  }

  public PlanDrawings drawings() {
    return drawings;
  }

  @Override
  public synchronized void onSamples(Map<String, Samples> byVariant) {
    samples.putAll(byVariant);
    onFile("timings.csv", SampleFiles.timingsCsv(PointOrder.sorted(samples)));
    onFile("samples.csv", SampleFiles.samplesCsv(PointOrder.sorted(samples)));
  }

  public Map<String, Samples> samples() {
    return Collections.unmodifiableMap(samples);
  }

  @Override
  public synchronized void onFile(String name, String content) {
    files.put(name, results.write(folder + "/" + name, content));
  }

  @Override
  public synchronized void onExhibit(String name, Exhibit exhibit) {
    exhibits.put(name, exhibit);
  }

  public synchronized List<Exhibit> exhibits() {
    return List.copyOf(exhibits.values());
  }

  @Override
  public synchronized void onAnswer(StoryAnswer named) {
    answer = named;
  }

  /** What the page of a test with this verdict opens with. */
  public synchronized StoryAnswer answer(Verdict verdict) {
    return answer.shown(verdict, exhibits());
  }

  @Override
  public synchronized void onRow(String name, String header, String row) {
    logs.computeIfAbsent(name, key -> new StringBuilder(header)).append(row);
  }

  @Override
  public synchronized void onStatement(String sql) {
    if (statements.size() < MOST_STATEMENTS) {
      statements.add(sql);
    }
  }

  /** Writes the logs, statements and drawings, which until now were only held in memory. */
  public synchronized void saveLogs() {
    drawings.save();
    logs.forEach((name, rows) -> onFile(name, rows.toString()));
    if (!statements.isEmpty()) {
      onFile(
          "statements.sql",
          statements.stream().map(Journal::shown).collect(Collectors.joining("\n")));
    }
    if (!samples.isEmpty()) {
      onFile("samples.svg", new SpreadChart(PointOrder.sorted(samples)).svg());
    }
  }

  private static String shown(String sql) {
    return Passwords.cutOff(StringUtils.left(sql, LONGEST_STATEMENT)).strip() + ";\n";
  }

  @Override
  public synchronized void onFact(Fact fact) {
    facts.add(fact);
    hasOwnClaim |= fact.verdict() == Verdict.HOLDS || fact.verdict() == Verdict.BROKEN;
  }

  /** Whether a claim was judged in the test itself, and not only before all tests. */
  public synchronized boolean hasOwnClaim() {
    return hasOwnClaim;
  }

  @Override
  public synchronized void onClaim(Object claim, Fact found) {
    unreadVerdicts.put(claim, found);
  }

  /** Returns the claims that the test measured but has not asserted. */
  public synchronized List<Fact> unreadVerdicts() {
    return List.copyOf(unreadVerdicts.values());
  }

  @Override
  public synchronized void onUnraised(UnraisedClaim claim) {
    unraised.add(claim);
    hasOwnClaim |= claim.verdict() == Verdict.BROKEN;
  }

  /** Returns the false claims whose errors have not reached the test. */
  public synchronized List<UnraisedClaim> unraised() {
    return unraised.stream().filter(claim -> !claim.received().getAsBoolean()).toList();
  }

  @Override
  public synchronized void onVerdictRead(Object claim) {
    unreadVerdicts.remove(claim);
  }

  @Override
  public synchronized void onServers(String description) {
    servers = Optional.of(description);
  }

  @Override
  public synchronized void onServerStarted(String description) {
    startedServers.add(description);
  }

  /** Names the servers that the test measured, given its class's own if that was started. */
  public synchronized String servers(Optional<String> shared) {
    Set<String> all = new TreeSet<>(startedServers);
    shared.ifPresent(all::add);
    return servers.orElse(all.isEmpty() ? "no server" : String.join(" and ", all));
  }

  @Override
  public synchronized void onNote(String note) {
    notes.add(note);
  }

  @Override
  public synchronized void onOtherExperiment() {
    published.clear();
    isOtherExperiment = true;
  }

  public synchronized boolean isOtherExperiment() {
    return isOtherExperiment;
  }

  /** Adds the plans, files, facts and notes of a {@code @BeforeAll} that ran for this test. */
  public synchronized void inherit(Journal earlier) {
    synchronized (earlier) {
      earlier.saveLogs();
      plans.putAll(earlier.plans);
      drawings.inherit(earlier.drawings);
      earlier.files.forEach((name, file) -> files.put("before all: " + name, file));
      facts.addAll(earlier.facts);
      unraised.addAll(earlier.unraised);
      notes.addAll(earlier.notes);
      servers = earlier.servers;
      startedServers.addAll(earlier.startedServers);
    }
  }

  /**
   * Returns the recorded facts, each variant's median, and a skipped fact for each published figure
   * that was not measured.
   */
  public synchronized List<Fact> facts() {
    List<Fact> measured = new ArrayList<>(facts);
    unraised().stream()
        .filter(claim -> claim.verdict() == Verdict.BROKEN && !facts.contains(claim.fact()))
        .forEach(claim -> measured.add(claim.fact()));
    samples.forEach((variant, taken) -> measured.add(SampleFiles.median(variant, taken)));
    Map<String, String> unmatched = new LinkedHashMap<>(published);
    List<Fact> all = new ArrayList<>();
    for (Fact fact : measured) {
      unmatched.remove(fact.name());
      String figure = published.getOrDefault(fact.name(), fact.published());
      all.add(
          new Fact(
              fact.name(), figure, fact.measured(), fact.unit(), fact.verdict(), fact.detail()));
    }
    unmatched.forEach(
        (name, figure) -> all.add(new Fact(name, figure, "", "", Verdict.SKIPPED, "not measured")));
    return PointOrder.sorted(all, Fact::name);
  }

  public synchronized List<PlanFiles> plans() {
    return PointOrder.sorted(plans.values(), plan -> plan.origin().name());
  }

  public Map<String, Path> files() {
    return Collections.unmodifiableMap(files);
  }

  public synchronized List<String> notes() {
    return List.copyOf(notes);
  }

  public ResultsFolder results() {
    return results;
  }

  @Override
  public Optional<Path> folder() {
    return Optional.of(results.path().resolve(folder));
  }
}
