package io.github.planfacts.plan.nodes;

/** A condition that a node tests. PostgreSQL calls these quals. */
public enum Qual {
  INDEX_COND("Index Cond"),
  RECHECK_COND("Recheck Cond"),
  HASH_COND("Hash Cond"),
  MERGE_COND("Merge Cond"),
  JOIN_FILTER("Join Filter"),
  FILTER("Filter"),
  ONE_TIME_FILTER("One-Time Filter"),
  RUN_CONDITION("Run Condition");

  private final String key;

  Qual(String key) {
    this.key = key;
  }

  /** Its key in EXPLAIN's JSON. */
  public String key() {
    return key;
  }
}
