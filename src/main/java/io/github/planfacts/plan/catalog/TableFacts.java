package io.github.planfacts.plan.catalog;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.IndexDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the catalog says about a table that may explain why no index serves a scan of it.
 *
 * @param root the name, with its schema, of the table or of the root of its partitions
 * @param rootSql the same, quoted where it has to be
 * @param rowSecurity whether policies limit what the session's role sees
 * @param columns those that were asked about
 * @param partitionColumns the columns in the partition keys of all its ancestors
 * @param policyColumns the columns that its policies mention
 * @param functions those that were asked about, by name
 */
public record TableFacts(
    String schema,
    String name,
    String root,
    String rootSql,
    long rootOid,
    boolean rowSecurity,
    Map<String, Column> columns,
    List<Index> indexes,
    List<ForeignKey> foreignKeys,
    List<String> partitionColumns,
    List<String> policyColumns,
    Map<String, Routine> functions) {
  /**
   * A column, with the type below any domain.
   *
   * @param sortsByBytes whether its collation lets a plain B-tree serve a prefix
   * @param leakproof whether its type's equality is leakproof; known only under row security
   */
  public record Column(String sql, String type, boolean sortsByBytes, boolean leakproof) {}

  /**
   * An index.
   *
   * @param name its own, or for a partition's index that of its root
   */
  public record Index(
      String name, String ownName, String method, boolean valid, IndexDefinition definition) {
    public boolean isBtree() {
      return method.equals("btree");
    }

    public boolean isPartial() {
      return !definition.predicate().isEmpty();
    }
  }

  public record ForeignKey(String name, String parent, List<String> columns) {}

  public record Routine(boolean isVolatile, boolean builtIn, boolean leakproof) {}

  public boolean isPartition() {
    return !partitionColumns.isEmpty();
  }

  /** The table's name without its schema, or its root's. */
  public String shortName() {
    return isPartition() ? root.substring(root.indexOf('.') + 1) : name;
  }

  /** The one among these tables that a node scans. */
  public static Optional<TableFacts> scannedBy(PlanNode scan, List<TableFacts> tables) {
    String schema = Identifiers.stableSchema(scan.schema());
    return tables.stream()
        .filter(table -> scan.relation().equals(Optional.of(table.name)))
        .filter(table -> Identifiers.stableSchema(table.schema).equals(schema))
        .findFirst();
  }

  /** The first function in the expression that may give another result each time. */
  public Optional<String> volatileFunctionIn(Expression expression) {
    return expression
        .functions()
        .filter(name -> functions.containsKey(name) && functions.get(name).isVolatile())
        .findFirst();
  }
}
