package io.github.planfacts.assertions.baseline;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The shapes that some plans may have, and what each may cost. */
public record Baseline(BaselineFormat format, Map<String, Baseline.Entry> byShape) {
  private static final int LINES_SHOWN = 15;

  /**
   * One shape.
   *
   * @param sql a statement that has it, for the reader; never compared
   * @param runs how many of the plans have it
   * @param buffers the most that one of them took; empty unless all were executed
   */
  record Entry(String sql, long runs, OptionalLong buffers) {
    Entry plus(Entry other) {
      return new Entry(
          sql,
          runs + other.runs,
          buffers.isPresent() && other.buffers.isPresent()
              ? OptionalLong.of(Math.max(buffers.getAsLong(), other.buffers.getAsLong()))
              : OptionalLong.empty());
    }
  }

  static Baseline of(List<Plan> plans, BaselineFormat format) {
    Map<String, Entry> byShape = new TreeMap<>();
    for (Plan plan : plans) {
      byShape.merge(
          format.shape(plan), new Entry(withoutLiterals(plan), 1, plan.buffers()), Entry::plus);
    }
    return new Baseline(format, byShape);
  }

  private static String withoutLiterals(Plan plan) {
    Tokens sql = Tokens.of(PlanOrigin.sqlOf(plan));
    return Text.brief(
        sql.rewriteUncommented(
            at ->
                sql.get(at).is(Token.Kind.STRING)
                    ? sql.get(at).prefix() + "'...'"
                    : sql.get(at).text()),
        200);
  }

  /**
   * These limits under the shapes of the newest format. A plan that has no shape here has no limit.
   */
  Baseline upgradedFor(List<Plan> plans) {
    Map<String, Entry> upgraded = new TreeMap<>();
    for (Plan plan : plans) {
      Optional.ofNullable(byShape.get(format.shape(plan)))
          .ifPresent(entry -> upgraded.put(BaselineFormat.NEWEST.shape(plan), entry));
    }
    return new Baseline(BaselineFormat.NEWEST, upgraded);
  }

  /** Each ends the sentence "Expected the plans in the file, but ". */
  public List<String> breachesBy(List<Plan> plans) {
    Baseline now = of(plans, format);
    List<String> breaches = new ArrayList<>();
    now.byShape.forEach(
        (shape, entry) ->
            Optional.ofNullable(byShape.get(shape))
                .map(allowed -> overspending(entry, allowed))
                .orElse(Optional.of("this one is new"))
                .ifPresent(what -> breaches.add(shown(what, entry, "+ ", shape))));
    byShape.forEach(
        (shape, entry) -> {
          if (!now.byShape.containsKey(shape)) {
            breaches.add(shown("this one is gone", entry, "- ", shape));
          }
        });
    return breaches;
  }

  /** Whether this plan, by itself, has a stored shape and keeps to its limits. */
  public boolean allows(Plan plan) {
    Entry allowed = byShape.get(format.shape(plan));
    return allowed != null && overspending(new Entry("", 1, plan.buffers()), allowed).isEmpty();
  }

  private static Optional<String> overspending(Entry entry, Entry allowed) {
    if (entry.runs() > allowed.runs()) {
      return Optional.of(
          "this one ran %s times, not at most %s"
              .formatted(Text.grouped(entry.runs()), Text.grouped(allowed.runs())));
    }
    if (allowed.buffers().isPresent() && entry.buffers().isEmpty()) {
      return Optional.of(
          "this one has a budget, and its buffers were not counted; use explainAnalyze, or capture as a superuser");
    }
    return entry.buffers().orElse(0) > allowed.buffers().orElse(Long.MAX_VALUE)
        ? Optional.of(
            "this one took %s, not at most %s"
                .formatted(
                    Text.counted(entry.buffers().orElseThrow(), "buffer"),
                    Text.grouped(allowed.buffers().orElseThrow())))
        : Optional.empty();
  }

  private static String shown(String what, Entry entry, String margin, String shape) {
    return what
        + ": "
        + entry.sql()
        + shape
            .lines()
            .limit(LINES_SHOWN)
            .map(line -> "\n" + margin + line)
            .collect(Collectors.joining());
  }

  /**
   * With room above each count of buffers. Stored limits that still hold stay, so that edits
   * survive.
   */
  Baseline withBudgets(Baseline stored) {
    Map<String, Entry> budgets = new TreeMap<>();
    byShape.forEach(
        (shape, entry) -> {
          Entry before = stored.byShape.get(shape);
          budgets.put(
              shape,
              before != null && overspending(entry, before).isEmpty()
                  ? new Entry(entry.sql(), before.runs(), before.buffers())
                  : new Entry(
                      entry.sql(),
                      entry.runs(),
                      entry.buffers().stream().map(Baseline::withRoom).findFirst()));
        });
    return new Baseline(format, budgets);
  }

  /** A session's first scan of an index also reads a few pages of the catalogs. */
  private static long withRoom(long buffers) {
    return buffers + Math.max(10, buffers / 4);
  }
}
