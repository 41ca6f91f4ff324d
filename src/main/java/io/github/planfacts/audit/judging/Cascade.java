package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A foreign key that a change sets off.
 *
 * @param effect what the key then does to the children, if anything
 */
record Cascade(Change cause, Key key, Optional<Change> effect) {
  /**
   * A sub-select stands for the parent's value, which the planner does not know. A key that does
   * nothing to the children lets a parent go only if it has none, so its search is narrowed
   * further.
   */
  private static final String REFERRING =
      """
      SELECT ARRAY[nspname, relname], confdeltype, confupdtype,
        format('SELECT 1 FROM ONLY "%s" WHERE $1 OPERATOR(pg_catalog.=) %s', relname, columns), filter, names,
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
        EXISTS (SELECT FROM pg_index WHERE indrelid = conrelid AND indisvalid AND indpred IS NULL AND (indkey::int2[])[0:cardinality(conkey) - 1] @> conkey
          AND (SELECT relam = 403 FROM pg_class WHERE oid = indexrelid)
          AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) AND attcollation <> ALL (indcollation::oid[])))
      FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace,
        LATERAL (SELECT string_agg(quote_ident(attname), ', '), array_agg(attname::text),
            string_agg(format(CASE WHEN confdeltype IN ('a', 'r') THEN '%1$s = %2$I AND %2$I BETWEEN %1$s AND %1$s' ELSE '%s = %I' END,
              '(SELECT NULL::' || format_type(coalesce(nullif(typbasetype, 0), t.oid), NULL) || ')', attname), ' AND ')
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = conrelid AND attnum = ANY (conkey)) AS key(columns, names, filter)
      WHERE contype = 'f' AND conparentid = 0 AND confrelid IN (
        SELECT id FROM (SELECT ?::oid) AS own(id) UNION SELECT relid FROM pg_partition_ancestors(?::oid) UNION SELECT relid FROM pg_partition_tree(?::oid))
      ORDER BY pg_constraint.oid
      """;

  /** The actions are PostgreSQL's letters. */
  record Key(
      Name table,
      String onDelete,
      String onUpdate,
      String serversText,
      String filter,
      List<String> columns,
      List<String> parentColumns,
      boolean isIndexed) {}

  /** All that these changes set off, each after its own cause. */
  static List<Cascade> of(Connection connection, List<Change> first) throws SQLException {
    List<Cascade> all = new ArrayList<>();
    List<Change> changes = new ArrayList<>(first);
    Set<List<Object>> seen = new HashSet<>();
    for (int next = 0; next < changes.size(); next++) {
      Change change = changes.get(next);
      for (Key key :
          change.kind() == Change.Kind.INSERT
              ? List.<Key>of()
              : referring(connection, change.table())) {
        boolean deletes = change.kind() == Change.Kind.DELETE;
        String action = deletes ? key.onDelete() : key.onUpdate();
        // A mapper sets every column, and a key that forbids a change proves that there is none.
        boolean isSetOff =
            deletes || (!action.matches("[ar]") && change.assignsAny(key.parentColumns()));
        if (isSetOff && seen.add(List.of(key, deletes))) {
          Optional<Change> effect = effect(key, action, deletes);
          all.add(new Cascade(change, key, effect));
          effect.ifPresent(changes::add);
        }
      }
    }
    return all;
  }

  private static Optional<Change> effect(Key key, String action, boolean deletes) {
    String assignments =
        key.columns().stream()
            .map(
                column ->
                    Quoting.identifier(column) + (action.equals("d") ? " = DEFAULT" : " = NULL"))
            .collect(Collectors.joining(", ", "SET ", ""));
    Change.Kind kind = deletes && action.equals("c") ? Change.Kind.DELETE : Change.Kind.UPDATE;
    return Optional.of(new Change(key.table(), kind, Code.of(assignments)))
        .filter(any -> !action.matches("[ar]"));
  }

  private static List<Key> referring(Connection connection, Name parent) throws SQLException {
    List<Key> keys = new ArrayList<>();
    for (NamedTables.Table table : NamedTables.find(connection, List.of(parent))) {
      keys.addAll(
          Records.list(connection, Key.class, REFERRING, table.oid(), table.oid(), table.oid()));
    }
    return keys;
  }
}
