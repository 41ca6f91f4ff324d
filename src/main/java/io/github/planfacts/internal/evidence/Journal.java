package io.github.planfacts.internal.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one test measured. Plans, samples and charts go to its folder as they come. A journal
 * belongs to the thread that runs its test; on any other, and outside a test, nothing is recorded.
 */
public final class Journal {
  private static final ThreadLocal<@Nullable Journal> CURRENT = new ThreadLocal<>();
  private static final int MOST_STATEMENTS = 200;
  private static final int LONGEST_STATEMENT = 5_000;

  private final ResultsFolder results;
  private final String folder;
  private final Map<String, String> published;
  private final Map<Plan, PlanFiles> plans = new LinkedHashMap<>();
  private final Map<String, List<Double>> samples = new LinkedHashMap<>();
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final Map<String, StringBuilder> logs = new HashMap<>();
  private final Set<String> statements = new LinkedHashSet<>();
  private final List<Fact> facts = new ArrayList<>();
  private final Map<Object, String> unreadVerdicts = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();
  private Optional<String> servers = Optional.empty();

  /** Where a plan's two forms were saved. */
  public record PlanFiles(Plan plan, Origin origin, Path text, Path json) {}

  /**
   * A journal that keeps its files in {@code folder}, below the results.
   *
   * @param published the source's figures, by the name of their fact
   */
  public Journal(ResultsFolder results, String folder, Map<String, String> published) {
    this.results = results;
    this.folder = folder;
    this.published = new LinkedHashMap<>(published);
  }

  public static Optional<Journal> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  public static void record(Consumer<Journal> entry) {
    current().ifPresent(entry);
  }

  /** Makes this the thread's journal, or with null ends that, and gives the one before. */
  public static @Nullable Journal use(@Nullable Journal journal) {
    Journal before = CURRENT.get();
    CURRENT.set(journal);
    return before;
  }

  /** For steps that are no evidence, such as the probes of a search. */
  public static <T> T unrecorded(Supplier<T> work) {
    Journal before = use(null);
    try {
      return work.get();
    } finally {
      use(before);
    }
  }

  /** Saves a plan that came from a session, once. */
  public void plan(Plan plan) {
    Origin.of(plan).ifPresent(origin -> plans.computeIfAbsent(plan, key -> save(key, origin)));
  }

  private PlanFiles save(Plan plan, Origin origin) {
    String name =
        String.format(
            Locale.ROOT,
            "%s/%02d_%s",
            folder,
            plans.size() + 1,
            ResultsFolder.fileName(origin.name()));
    return new PlanFiles(
        plan,
        origin,
        results.write(name + ".txt", origin.text() + "\n"),
        results.write(name + ".json", origin.json() + "\n"));
  }

  /** Saves all the samples so far of these variants, in milliseconds and in the order taken. */
  public void samples(Map<String, List<Double>> millisByVariant) {
    samples.putAll(millisByVariant);
    StringBuilder raw = new StringBuilder(Csv.row("variant", "sample", "ms"));
    StringBuilder spreads =
        new StringBuilder(
            Csv.row("variant", "samples", "min_ms", "median_ms", "p95_ms", "mean_ms"));
    samples.forEach(
        (variant, millis) -> {
          for (int i = 0; i < millis.size(); i++) {
            raw.append(Csv.row(variant, i + 1, Text.significant(millis.get(i), 0)));
          }
          Spread spread = Spread.of(millis);
          spreads.append(
              Csv.row(
                  variant,
                  spread.count(),
                  spread.min(),
                  spread.median(),
                  spread.p95(),
                  spread.mean()));
        });
    file("timings.csv", spreads.toString());
    file("samples.csv", raw.toString());
  }

  public Map<String, List<Double>> samples() {
    return Collections.unmodifiableMap(samples);
  }

  /** Saves a file to attach; a later one of the same name replaces it. */
  public void file(String name, String content) {
    files.put(name, results.write(folder + "/" + name, content));
  }

  /** Adds a row to a file that grows with each sample; {@link #saveLogs} writes it. */
  public void append(String name, String header, String row) {
    logs.computeIfAbsent(name, key -> new StringBuilder(header)).append(row);
  }

  /** Keeps SQL that has no plan to show it, once. It may be called while a time is taken. */
  public void statement(String sql) {
    if (statements.size() < MOST_STATEMENTS) {
      statements.add(sql);
    }
  }

  /** Writes the files that were only gathered so far. */
  public void saveLogs() {
    logs.forEach((name, rows) -> file(name, rows.toString()));
    if (!statements.isEmpty()) {
      file(
          "statements.sql",
          statements.stream()
              .map(
                  sql ->
                      Text.upToPassword(sql.substring(0, Math.min(sql.length(), LONGEST_STATEMENT)))
                              .strip()
                          + ";\n")
              .collect(Collectors.joining("\n")));
    }
    if (!samples.isEmpty()) {
      file("samples.svg", new SpreadChart(samples).svg());
    }
  }

  public void fact(String name, String measured, String unit, Verdict verdict, String detail) {
    facts.add(new Fact(name, "", measured, unit, verdict, detail));
  }

  /** A claim was judged; a test that ends without reading its verdict has asserted nothing. */
  public void judged(Object claim, String name) {
    unreadVerdicts.put(claim, name);
  }

  public void verdictRead(Object claim) {
    unreadVerdicts.remove(claim);
  }

  public List<String> unreadVerdicts() {
    return List.copyOf(unreadVerdicts.values());
  }

  /** The test measured other servers than its class's own. */
  public void ranOn(String description) {
    servers = Optional.of(description);
  }

  public Optional<String> servers() {
    return servers;
  }

  public void note(String note) {
    notes.add(note);
  }

  /** The published figures belong to another experiment than this test's. */
  public void withdrawPublished() {
    published.clear();
  }

  /** Takes on the plans, files, facts and notes of a {@code @BeforeAll} that ran for this test. */
  public void inherit(Journal earlier) {
    earlier.saveLogs();
    plans.putAll(earlier.plans);
    earlier.files.forEach((name, file) -> files.put("before all: " + name, file));
    facts.addAll(earlier.facts);
    notes.addAll(earlier.notes);
    servers = earlier.servers;
  }

  /** The facts, each variant's median, and as skipped each published figure that has no match. */
  public List<Fact> facts() {
    List<Fact> measured = new ArrayList<>(facts);
    samples.forEach((variant, millis) -> measured.add(median(variant, Spread.of(millis))));
    Map<String, String> unmatched = new LinkedHashMap<>(published);
    List<Fact> all = new ArrayList<>();
    for (Fact fact : measured) {
      unmatched.remove(fact.name());
      String figure = published.getOrDefault(fact.name(), "");
      all.add(
          new Fact(
              fact.name(), figure, fact.measured(), fact.unit(), fact.verdict(), fact.detail()));
    }
    unmatched.forEach(
        (name, figure) -> all.add(new Fact(name, figure, "", "", Verdict.SKIPPED, "not measured")));
    return all;
  }

  private static Fact median(String variant, Spread spread) {
    String detail =
        "min %s, p95 %s, mean %s; %s samples"
            .formatted(
                Text.grouped(spread.min()),
                Text.grouped(spread.p95()),
                Text.grouped(spread.mean()),
                spread.count());
    return new Fact(
        Fact.name(variant, "median"),
        "",
        Text.plain(spread.median()),
        "ms",
        Verdict.REPORTED,
        detail);
  }

  public List<PlanFiles> plans() {
    return List.copyOf(plans.values());
  }

  public Map<String, Path> files() {
    return Collections.unmodifiableMap(files);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public ResultsFolder results() {
    return results;
  }

  /** The test's own folder. */
  public Path path() {
    return results.path().resolve(folder);
  }
}
