package io.github.planfacts.plan.nodes;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The types of node that planfacts tells apart. */
public enum NodeKind {
  SEQ_SCAN("Seq Scan"),
  INDEX_SCAN("Index Scan"),
  INDEX_ONLY_SCAN("Index Only Scan"),
  BITMAP_HEAP_SCAN("Bitmap Heap Scan"),
  BITMAP_INDEX_SCAN("Bitmap Index Scan"),
  BITMAP_AND("BitmapAnd"),
  BITMAP_OR("BitmapOr"),
  FOREIGN_SCAN("Foreign Scan"),
  SUBQUERY_SCAN("Subquery Scan"),
  CTE_SCAN("CTE Scan"),
  NESTED_LOOP("Nested Loop"),
  HASH_JOIN("Hash Join"),
  MERGE_JOIN("Merge Join"),
  HASH("Hash"),
  SORT("Sort"),
  INCREMENTAL_SORT("Incremental Sort"),
  MATERIALIZE("Materialize"),
  MEMOIZE("Memoize"),
  APPEND("Append"),
  MERGE_APPEND("Merge Append"),
  RECURSIVE_UNION("Recursive Union"),
  GATHER("Gather"),
  GATHER_MERGE("Gather Merge"),
  AGGREGATE("Aggregate"),
  GROUP("Group"),
  UNIQUE("Unique"),
  WINDOW_AGG("WindowAgg"),
  SET_OP("SetOp"),
  LIMIT("Limit"),
  LOCK_ROWS("LockRows"),
  RESULT("Result"),
  PROJECT_SET("ProjectSet"),
  MODIFY_TABLE("ModifyTable"),
  OTHER("");

  private static final Map<String, NodeKind> BY_TYPE =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(NodeKind::type, kind -> kind));

  private final String type;

  NodeKind(String type) {
    this.type = type;
  }

  public static NodeKind of(String type) {
    return BY_TYPE.getOrDefault(type, OTHER);
  }

  /** Its name in EXPLAIN's JSON. */
  public String type() {
    return type;
  }

  public boolean sorts() {
    return this == SORT || this == INCREMENTAL_SORT;
  }

  public boolean appends() {
    return this == APPEND || this == MERGE_APPEND;
  }

  public boolean gathers() {
    return this == GATHER || this == GATHER_MERGE;
  }

  public boolean buildsBitmap() {
    return this == BITMAP_INDEX_SCAN || this == BITMAP_AND || this == BITMAP_OR;
  }
}
