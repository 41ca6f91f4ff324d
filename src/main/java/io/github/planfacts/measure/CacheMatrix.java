package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Times statements in each cache state of one table, and puts the result in the report as a table
 * and a chart. With a setting under test, each cell is timed with it off and on.
 *
 * <pre>{@code
 * Timing timing = CacheMatrix.of("orders").measure("worker", db, report.named("report"));
 * assertThat(timing.faster("report, evict pg", "report, evict os")).holds();
 * }</pre>
 */
public final class CacheMatrix {
  private static final int ROUNDS = 10;

  private final String table;
  private final Optional<Toggle> underTest;
  private final CacheMatrixReport report;

  private CacheMatrix(String table, Optional<Toggle> underTest) {
    Timing.requireTimings(Configuration.read());
    this.table = table;
    this.underTest = underTest;
    this.report = new CacheMatrixReport(table, underTest);
  }

  /** An empty matrix. Skips the running test under {@code planfacts.timings=off}. */
  public static CacheMatrix of(String table) {
    return new CacheMatrix(table, Optional.empty());
  }

  /** The same, with a setting under test. */
  public static CacheMatrix of(String table, Toggle underTest) {
    return new CacheMatrix(table, Optional.of(underTest));
  }

  /**
   * Adds a row for each named statement and cache state, all timed in the same ten rounds, or in
   * {@code planfacts.reps}.
   *
   * @param group tells these rows from those of other calls, such as by their server; may be empty
   * @return the timing, for claims. Its variants are named like {@code report, evict os}; with a
   *     setting under test, {@code report, evict os, off} and {@code report, evict os, on}.
   */
  public Timing measure(String group, PgSession db, Sql... statements) {
    return measure(group, Optional.empty(), db, statements);
  }

  /**
   * The same for a patch, whose switch is the setting under test. Each cell is also timed on a
   * server without the patch, as the variant {@code report, evict os, master}. Both need the same
   * table.
   */
  public Timing measure(String group, PgSession master, PgSession patched, Sql... statements) {
    if (underTest.isEmpty()) {
      throw new SetupException(
          "A matrix with a master needs the patch's switch. Give it to CacheMatrix.of.");
    }
    return measure(group, Optional.of(master), patched, statements);
  }

  private Timing measure(
      String group, Optional<PgSession> master, PgSession db, Sql... statements) {
    String prefix = group.isEmpty() ? "" : group + ": ";
    List<Variant> variants = new ArrayList<>();
    for (Sql statement : Names.index(Arrays.asList(statements), Sql::name).values()) {
      Sql off = underTest.map(toggle -> toggle.off(statement)).orElse(statement);
      // Otherwise the first row would show the reads of indexes and catalogs as its own.
      db.session().analyze(off, EvidenceListener.NONE);
      master.ifPresent(session -> session.session().analyze(statement, EvidenceListener.NONE));
      for (Eviction eviction : Eviction.values()) {
        Sql evicted = statement.evicting(table, eviction);
        String name = name(statement, eviction);
        if (underTest.isEmpty()) {
          variants.add(variant(db, evicted, prefix, name));
        } else {
          variants.add(variant(db, underTest.get().off(evicted), prefix, name + ", off"));
          variants.add(variant(db, underTest.get().on(evicted), prefix, name + ", on"));
        }
        master.ifPresent(
            session -> variants.add(variant(session, evicted, prefix, name + ", master")));
      }
    }
    Timing timing =
        new Timing(new Rounds(prefix, variants, Configuration.read().number(Setting.REPS), ROUNDS));
    for (Sql statement : statements) {
      for (Eviction eviction : Eviction.values()) {
        report.add(
            cell(group, statement, eviction, timing, master.isPresent()), CurrentTest.listener());
      }
    }
    report.save(CurrentTest.listener());
    return timing;
  }

  private MatrixCell cell(
      String group, Sql statement, Eviction eviction, Timing timing, boolean hasMaster) {
    String name = name(statement, eviction);
    String off = underTest.isEmpty() ? "" : ", off";
    return new MatrixCell(
        group,
        statement.name(),
        eviction,
        timing.plan(name + off),
        timing.samples(name + off),
        timing.samples(name(statement, Eviction.OFF) + off),
        underTest.map(toggle -> timing.samples(name + ", on")),
        hasMaster ? Optional.of(timing.samples(name + ", master")) : Optional.empty());
  }

  private static String name(Sql statement, Eviction eviction) {
    return statement.name() + ", evict " + eviction;
  }

  /** Taking the plan is the warm-up. */
  private static Variant variant(PgSession db, Sql sql, String prefix, String name) {
    Sql labelled = sql.named(prefix + name);
    return Variant.of(name, db, labelled, Optional.of(db.explainAnalyze(labelled)), false);
  }

  /** The table so far, as aligned text. With a master, it has only the columns for a mail. */
  @Override
  public String toString() {
    return report.text();
  }
}
