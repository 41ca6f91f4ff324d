package io.github.planfacts.audit.rules;

import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * A change to the database that may end some waste.
 *
 * @param tables the quoted names of the tables that it touches
 * @param redundant the existing indexes that it would make needless
 */
public record Candidate(List<String> statements, List<String> tables, List<String> redundant) {
  /**
   * Shows what the statement costs if it does not walk an index. That proves the waste, but is no
   * fix to keep.
   */
  static final Candidate WITHOUT_WALKS =
      new Candidate(
          List.of("SET LOCAL enable_indexscan = off", "SET LOCAL enable_indexonlyscan = off"),
          List.of(),
          List.of());

  /** The same for a Seq Scan that the planner hopes to end early. */
  static final Candidate WITHOUT_SEQ_SCANS =
      new Candidate(List.of("SET LOCAL enable_seqscan = off"), List.of(), List.of());

  /** And for a join that it expects too many rows of. */
  static final Candidate WITH_LOOPS_ALONE =
      new Candidate(
          List.of("SET LOCAL enable_hashjoin = off", "SET LOCAL enable_mergejoin = off"),
          List.of(),
          List.of());

  /** All of them together. ANALYZE comes last, so that it sees every new index. */
  public static Candidate of(List<Candidate> parts) {
    return new Candidate(
        all(parts, Candidate::statements).stream()
            .sorted(Comparator.comparing(statement -> statement.startsWith("ANALYZE")))
            .toList(),
        all(parts, Candidate::tables),
        all(parts, Candidate::redundant));
  }

  static Candidate analyzing(List<String> tables) {
    return new Candidate(List.of("ANALYZE " + String.join(", ", tables)), tables, List.of());
  }

  Candidate after(String statement) {
    return of(List.of(new Candidate(List.of(statement), List.of(), List.of()), this));
  }

  public boolean changesTheDatabase() {
    return !tables.isEmpty();
  }

  public String sql() {
    return String.join(";\n", statements) + ";";
  }

  private static List<String> all(List<Candidate> parts, Function<Candidate, List<String>> list) {
    return parts.stream().flatMap(part -> list.apply(part).stream()).distinct().toList();
  }
}
