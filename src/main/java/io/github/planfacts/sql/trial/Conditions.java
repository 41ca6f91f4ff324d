package io.github.planfacts.sql.trial;

import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.sizes.SizeSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The conditions of a statement: at most one of each kind, in the order in which they apply. */
public record Conditions(List<Condition> all) {
  public static final Conditions NONE = new Conditions(List.of());

  // The settings come before every change, since one may give the role that makes it.
  private static final List<Class<?>> ORDER =
      List.of(
          GrownTables.class,
          SessionSettings.class,
          DroppedIndexes.class,
          HiddenIndexes.class,
          FreshStatistics.class,
          TriedFix.class,
          AtSize.class,
          CacheStates.class);

  public Conditions withSetting(String name, String value) {
    return replacing(new SessionSettings(plus(settings(), name, value)));
  }

  public Conditions withDropped(String index) {
    return replacing(new DroppedIndexes(plus(items(DroppedIndexes.class), index)));
  }

  public Conditions withHidden(String index) {
    return replacing(new HiddenIndexes(plus(items(HiddenIndexes.class), index)));
  }

  public Conditions withAnalyzed(String table) {
    return replacing(new FreshStatistics(plus(items(FreshStatistics.class), table)));
  }

  public Conditions withFix(List<String> statements, List<String> tables) {
    return replacing(new TriedFix(statements, tables));
  }

  public Conditions withGrown(String table, double factor) {
    return replacing(new GrownTables(plus(growth(), table, factor)));
  }

  public Conditions withSizes(SizeSource source) {
    return replacing(new AtSize(source));
  }

  public Optional<SizeSource> sizes() {
    return find(AtSize.class).map(AtSize::source);
  }

  /** Whether a trial gives tables files that are not theirs. */
  public boolean fakesSizes() {
    return sizes().isPresent() || !growth().isEmpty();
  }

  /** What the tables hold for a statement under these conditions. */
  public TableContent content(boolean onStandIn) {
    if (sizes().isPresent()) {
      return TableContent.AT_A_SIZE;
    }
    return onStandIn ? TableContent.STAND_IN : TableContent.ROWS;
  }

  public Conditions withoutGrowth() {
    return new Conditions(
        all.stream().filter(condition -> !(condition instanceof GrownTables)).toList());
  }

  /** Without those that only make sense on real rows. */
  public Conditions withoutThoseOnRows() {
    return new Conditions(
        all.stream()
            .filter(
                condition ->
                    !(condition instanceof FreshStatistics || condition instanceof CacheStates))
            .toList());
  }

  public Conditions withEvicted(String relation, Eviction eviction) {
    return replacing(new CacheStates(plus(evictions(), relation, eviction)));
  }

  public Map<String, String> settings() {
    return find(SessionSettings.class).map(SessionSettings::values).orElse(Map.of());
  }

  public Map<String, Double> growth() {
    return find(GrownTables.class).map(GrownTables::factors).orElse(Map.of());
  }

  public Map<String, Eviction> evictions() {
    return find(CacheStates.class).map(CacheStates::states).orElse(Map.of());
  }

  public List<String> items(Class<? extends Condition> kind) {
    return find(kind).map(Condition::items).orElse(List.of());
  }

  private <C extends Condition> Optional<C> find(Class<C> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  private Conditions replacing(Condition condition) {
    return new Conditions(
        Stream.concat(
                all.stream().filter(other -> other.getClass() != condition.getClass()),
                Stream.of(condition))
            .sorted(Comparator.comparing(next -> ORDER.indexOf(next.getClass())))
            .toList());
  }

  static List<String> pairs(Map<String, ?> values) {
    return values.entrySet().stream().map(Object::toString).toList();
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
