package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One statement with its binds, and the conditions to run it under. Immutable. The conditions end
 * with the statement, so variants of one query can take turns on one session.
 */
public final class Sql {
  private static final int BINDS_SHOWN = 20;
  private static final double MOST_GROWTH = 1e6;

  private final String text;
  private final List<@Nullable Object> binds;
  private final String name;
  private final Map<String, String> settings;
  private final List<String> hiddenIndexes;
  private final Map<String, Eviction> evictions;
  private final List<String> analyzedTables;
  private final Map<String, Double> growth;

  private Sql(
      String text,
      List<@Nullable Object> binds,
      String name,
      Map<String, String> settings,
      List<String> hiddenIndexes,
      Map<String, Eviction> evictions,
      List<String> analyzedTables,
      Map<String, Double> growth) {
    this.growth = growth;
    this.analyzedTables = analyzedTables;
    this.text = text;
    this.binds = binds;
    this.name = name;
    this.settings = settings;
    this.hiddenIndexes = hiddenIndexes;
    this.evictions = evictions;
  }

  /**
   * A statement as JDBC takes it: {@code ?} for a bind, {@code ??} for a question mark. Each bind
   * is a value for {@code setObject} or a {@link Bind}.
   */
  public static Sql of(String text, @Nullable Object... binds) {
    List<@Nullable Object> copy = new ArrayList<>(Arrays.asList(binds));
    return new Sql(
        text,
        Collections.unmodifiableList(copy),
        "",
        Map.of(),
        List.of(),
        Map.of(),
        List.of(),
        Map.of());
  }

  /** With the name that messages, facts and files give it. */
  public Sql named(String newName) {
    return new Sql(
        text, binds, newName, settings, hiddenIndexes, evictions, analyzedTables, growth);
  }

  /** With a setting, such as {@code enable_seqscan}, that wins over the session's. */
  public Sql with(String setting, String value) {
    Map<String, String> more = new LinkedHashMap<>(settings);
    more.put(setting, value);
    return new Sql(text, binds, name, more, hiddenIndexes, evictions, analyzedTables, growth);
  }

  /**
   * With an index dropped, in a transaction that is rolled back. Until then its table is locked
   * against every other session.
   */
  public Sql withoutIndex(String index) {
    List<String> more = Stream.concat(hiddenIndexes.stream(), Stream.of(index)).distinct().toList();
    return new Sql(text, binds, name, settings, more, evictions, analyzedTables, growth);
  }

  /** With the plan that is made for its binds, as a prepared statement's first runs get. */
  public Sql withCustomPlan() {
    return with("plan_cache_mode", "force_custom_plan");
  }

  /** With the plan that is made without its binds, which a prepared statement may get later on. */
  public Sql withGenericPlan() {
    return with("plan_cache_mode", "force_generic_plan");
  }

  /**
   * With statistics from a new ANALYZE of the table, which takes its owner. They are rolled back,
   * but for the table's counts of rows and pages, which PostgreSQL writes in place.
   */
  public Sql afterAnalyze(String table) {
    List<String> more =
        Stream.concat(analyzedTables.stream(), Stream.of(table)).distinct().toList();
    return new Sql(text, binds, name, settings, hiddenIndexes, evictions, more, growth);
  }

  /**
   * With a stand-in's table, its partitions and its indexes 1 to a million times as large, and the
   * statistics of its columns unchanged. The plan is an estimate, and can only be explained.
   * Meanwhile the table is locked against every other session. Of two factors for a table, the
   * later counts.
   */
  public Sql afterGrowth(String table, double factor) {
    if (!(factor >= 1 && factor <= MOST_GROWTH)) {
      throw new SetupException("A table can grow 1 to 1,000,000 times, not " + factor + ".");
    }
    Map<String, Double> more = new LinkedHashMap<>(growth);
    more.put(table, factor);
    return new Sql(text, binds, name, settings, hiddenIndexes, evictions, analyzedTables, more);
  }

  /**
   * With a table or index put in a cache state before each execution, and that state proved from
   * counters afterwards. A table does not stand for its indexes or its TOAST table.
   *
   * <p>An execution that was disturbed is repeated, up to five in all. That, and a server that
   * cannot evict or prove, end in a set-up error. It takes a superuser, PostgreSQL 17 or later on
   * Linux, and a plan that is not parallel.
   */
  public Sql evicting(String relation, Eviction eviction) {
    Map<String, Eviction> more = new LinkedHashMap<>(evictions);
    more.put(relation, eviction);
    return new Sql(
        text,
        binds,
        name,
        settings,
        hiddenIndexes,
        Collections.unmodifiableMap(more),
        analyzedTables,
        growth);
  }

  /** What {@link #evicting} has asked for, by relation. */
  public Map<String, Eviction> evictions() {
    return evictions;
  }

  /** Its name; empty until {@link #named} gives one. */
  public String name() {
    return name;
  }

  String text() {
    return text;
  }

  List<@Nullable Object> binds() {
    return binds;
  }

  Map<String, String> settings() {
    return settings;
  }

  List<String> hiddenIndexes() {
    return hiddenIndexes;
  }

  List<String> analyzedTables() {
    return analyzedTables;
  }

  Map<String, Double> growth() {
    return growth;
  }

  boolean hasConditions() {
    return !(settings.isEmpty() && hiddenIndexes.isEmpty() && analyzedTables.isEmpty());
  }

  /** The SQL, then its binds and conditions. */
  @Override
  public String toString() {
    return text.strip()
        + part("binds", binds.stream().map(Sql::describe))
        + part("with", settings.entrySet().stream().map(Object::toString))
        + part("without", hiddenIndexes.stream())
        + part("analyzing", analyzedTables.stream())
        + part("growing", growth.entrySet().stream().map(Object::toString))
        + part("evicting", evictions.entrySet().stream().map(Object::toString));
  }

  static String describe(@Nullable Object bind) {
    String shown = Arrays.deepToString(new @Nullable Object[] {bind});
    return Text.brief(shown.substring(1, shown.length() - 1), 60);
  }

  private static String part(String label, Stream<String> items) {
    List<String> all = items.toList();
    String more = all.size() > BINDS_SHOWN ? ", ..." : "";
    return all.isEmpty()
        ? ""
        : all.stream()
            .limit(BINDS_SHOWN)
            .collect(Collectors.joining(", ", "\n" + label + ": ", more));
  }
}
