package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What is true for a statement only while it is tried, such as a setting or no index.
 *
 * @param settings those that win over the session's
 * @param growth for each table, the multiple of its faked size that it is planned at
 */
public record Conditions(
    Map<String, String> settings,
    List<String> dropped,
    List<String> hidden,
    List<String> analyzed,
    Optional<TriedFix> fix,
    Optional<SizeSource> sizes,
    Map<String, Double> growth,
    Map<String, Eviction> evictions) {
  public static final Conditions NONE =
      new Conditions(
          Map.of(),
          List.of(),
          List.of(),
          List.of(),
          Optional.empty(),
          Optional.empty(),
          Map.of(),
          Map.of());

  public Conditions withSetting(String name, String value) {
    return new Conditions(
        plus(settings, name, value), dropped, hidden, analyzed, fix, sizes, growth, evictions);
  }

  public Conditions withDropped(String index) {
    return new Conditions(
        settings, plus(dropped, index), hidden, analyzed, fix, sizes, growth, evictions);
  }

  public Conditions withHidden(String index) {
    return new Conditions(
        settings, dropped, plus(hidden, index), analyzed, fix, sizes, growth, evictions);
  }

  public Conditions withAnalyzed(String table) {
    return new Conditions(
        settings, dropped, hidden, plus(analyzed, table), fix, sizes, growth, evictions);
  }

  public Conditions withFix(List<String> statements, List<String> tables) {
    Optional<TriedFix> tried = Optional.of(new TriedFix(statements, tables));
    return new Conditions(settings, dropped, hidden, analyzed, tried, sizes, growth, evictions);
  }

  public Conditions withSizes(SizeSource source) {
    return new Conditions(
        settings, dropped, hidden, analyzed, fix, Optional.of(source), growth, evictions);
  }

  public Conditions withGrown(String table, double factor) {
    return new Conditions(
        settings, dropped, hidden, analyzed, fix, sizes, plus(growth, table, factor), evictions);
  }

  public Conditions withEvicted(String relation, Eviction eviction) {
    return new Conditions(
        settings,
        dropped,
        hidden,
        analyzed,
        fix,
        sizes,
        growth,
        plus(evictions, relation, eviction));
  }

  public Conditions withoutGrowth() {
    return new Conditions(settings, dropped, hidden, analyzed, fix, sizes, Map.of(), evictions);
  }

  /** Without those that only make sense on real rows. */
  public Conditions withoutThoseOnRows() {
    return new Conditions(settings, dropped, hidden, List.of(), fix, sizes, growth, Map.of());
  }

  /** Whether a trial gives tables files that are not theirs. */
  public boolean fakesSizes() {
    return sizes.isPresent() || !growth.isEmpty();
  }

  public boolean areSettingsAlone() {
    return !write() && evictions.isEmpty();
  }

  /** Whether they change the database, so that a commit would do harm. */
  boolean write() {
    return fakesSizes() || changeIndexes() || !analyzed.isEmpty();
  }

  boolean changeIndexes() {
    return fix.isPresent() || !dropped.isEmpty() || !hidden.isEmpty();
  }

  /** Those that there are, under the words that a statement's description has for them. */
  public Map<String, Collection<?>> all() {
    Map<String, Collection<?>> all = new LinkedHashMap<>();
    all.put("growing", growth.entrySet());
    all.put("with", settings.entrySet());
    all.put("without", Stream.concat(dropped.stream(), hidden.stream()).toList());
    all.put("analyzing", analyzed);
    all.put("after", fix.map(TriedFix::statements).orElse(List.of()));
    all.put("at", sizes.map(SizeSource::label).stream().toList());
    all.put("evicting", evictions.entrySet());
    all.values().removeIf(Collection::isEmpty);
    return all;
  }

  /**
   * Makes them true, and proves that they are. The trial's rollback undoes them, and each tells the
   * trial how to undo what a rollback does not. The sizes and the growth come after them all, from
   * {@link FakedTables}, and the cache states right before the execution.
   *
   * @throws SetupException if one did not take effect
   */
  void apply(Trial trial) throws SQLException {
    if (!growth.isEmpty() && trial.content().hasRows()) {
      throw new SetupException(
          "Only a stand-in's tables can be grown, or those of a statement at a size. Use sql.at(sizes), or Dataset.fromStatistics with a dump of this database.");
    }
    // The settings come before every change, since one may give the role that makes it.
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      Jdbc.text(
          trial.connection(),
          "SELECT set_config(?, ?, true)",
          setting.getKey(),
          setting.getValue());
    }
    for (String index : dropped) {
      LoginRole.runIfSized(trial, () -> DroppedIndex.drop(trial, index));
    }
    if (!hidden.isEmpty()) {
      LoginRole.runIfSized(trial, () -> HiddenIndexes.hide(trial, hidden));
    }
    for (String table : analyzed) {
      FreshStatistics.analyze(trial, table);
    }
    if (fix.isPresent()) {
      LoginRole.runIfSized(trial, () -> fix.get().make(trial));
    }
    if (sizes.isPresent()) {
      Sizing.takeSettings(trial.connection(), sizes.get());
    }
  }

  private static List<String> plus(List<String> items, String item) {
    return Stream.concat(items.stream(), Stream.of(item)).distinct().toList();
  }

  private static <V> Map<String, V> plus(Map<String, V> values, String key, V value) {
    Map<String, V> more = new LinkedHashMap<>(values);
    more.put(key, value);
    return Collections.unmodifiableMap(more);
  }
}
