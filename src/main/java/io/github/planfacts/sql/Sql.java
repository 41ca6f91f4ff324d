package io.github.planfacts.sql;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Conditions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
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
  private final Conditions conditions;
  private final List<ExplainOption> options;

  private Sql(
      String text,
      List<@Nullable Object> binds,
      String name,
      Conditions conditions,
      List<ExplainOption> options) {
    this.text = text;
    this.binds = binds;
    this.name = name;
    this.conditions = conditions;
    this.options = options;
  }

  /**
   * A statement as JDBC takes it: {@code ?} for a bind, {@code ??} for a question mark. Each bind
   * is a value for {@code setObject} or a {@link Bind}.
   */
  public static Sql of(String text, @Nullable Object... binds) {
    return new Sql(
        text,
        Collections.unmodifiableList(new ArrayList<>(Arrays.asList(binds))),
        "",
        Conditions.NONE,
        List.of());
  }

  /** With the name that messages, facts and files give it. */
  public Sql named(String newName) {
    return new Sql(text, binds, newName, conditions, options);
  }

  /** With a setting, such as {@code enable_seqscan}, that wins over the session's. */
  public Sql with(String setting, String value) {
    return under(conditions.withSetting(setting, value));
  }

  /**
   * With an index dropped, in a transaction that is rolled back. Until then its table is locked
   * against every other session.
   */
  public Sql withoutIndex(String index) {
    return under(conditions.withDropped(index));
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
    return under(conditions.withAnalyzed(table));
  }

  /**
   * With the plan that it would get at these sizes, however few rows its tables have. It can then
   * be explained, guarded and audited, but not executed. Nothing stays of it, and other sessions go
   * on reading and writing meanwhile.
   *
   * <p>It never waits for a lock, but lets go and starts again for up to three seconds, so that the
   * application cannot lose a deadlock to it. Its sparse files, in the server's folder {@code
   * global}, are removed afterwards, even if the JVM is killed.
   */
  public Sql at(Sizes sizes) {
    return under(conditions.withSizes(sizes.source()));
  }

  /**
   * With a table, its partitions and its indexes 1 to a million times as large, and the statistics
   * of its columns unchanged. The plan is an estimate, and can only be explained. It takes {@link
   * #at} or a stand-in. Of two factors for a table, the later counts.
   */
  public Sql afterGrowth(String table, double factor) {
    if (!(factor >= 1 && factor <= MOST_GROWTH)) {
      throw new SetupException("A table can grow 1 to 1,000,000 times, not " + factor + ".");
    }
    return under(conditions.withGrown(table, factor));
  }

  /**
   * With a table or index put in a cache state before each execution, and that state proved from
   * counters afterwards. A table does not stand for its indexes or its TOAST table.
   *
   * <p>An execution that was disturbed is repeated, up to five in all. That, and a server that
   * cannot evict or prove, end in a set-up error. It takes a superuser, PostgreSQL 17 or later on
   * Linux, and a plan that is not parallel. {@link Eviction#OS} also takes a server that planfacts
   * started.
   *
   * <p>Setting and proving the state are no part of a statement's time, but they do count inside a
   * timed action or {@link PgSession#work}. The device's bytes include every other file that the
   * statement reads, so keep its other relations warm.
   */
  public Sql evicting(String relation, Eviction eviction) {
    return under(conditions.withEvicted(relation, eviction));
  }

  /**
   * With more options for EXPLAIN. One that the server lacks is left out, and the plan then has no
   * figure for it. So is one that takes an execution, if the statement is only planned.
   */
  public Sql explaining(ExplainOption... more) {
    return new Sql(
        text,
        binds,
        name,
        conditions,
        Stream.concat(options.stream(), Stream.of(more)).distinct().toList());
  }

  /** Its name; empty until {@link #named} gives one. */
  public String name() {
    return name;
  }

  /** The SQL as it was given. */
  public String text() {
    return text;
  }

  /** The binds as they were given, each a value or a {@link Bind}. The list cannot be changed. */
  public List<@Nullable Object> binds() {
    return binds;
  }

  /** The SQL, then its binds and conditions. */
  @Override
  public String toString() {
    StringBuilder description = new StringBuilder(text.strip());
    if (!binds.isEmpty()) {
      description.append(line("binds", binds.stream().map(Statements::describe)));
    }
    conditions.all().forEach((label, items) -> description.append(line(label, items.stream())));
    return description.toString();
  }

  @Internal
  public Conditions conditions() {
    return conditions;
  }

  @Internal
  public List<ExplainOption> explainOptions() {
    return options;
  }

  /** What the tables hold for this statement. */
  @Internal
  public TableContent content(boolean onStandIn) {
    if (conditions.sizes().isPresent()) {
      return TableContent.AT_A_SIZE;
    }
    return onStandIn ? TableContent.STAND_IN : TableContent.ROWS;
  }

  @Internal
  public Sql under(Conditions other) {
    return new Sql(text, binds, name, other, options);
  }

  private static String line(String label, Stream<?> items) {
    List<String> shown = items.limit(BINDS_SHOWN + 1).map(String::valueOf).toList();
    return shown.stream()
        .limit(BINDS_SHOWN)
        .collect(
            Collectors.joining(
                ", ", "\n" + label + ": ", shown.size() > BINDS_SHOWN ? ", ..." : ""));
  }
}
