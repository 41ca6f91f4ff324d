package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.catalog.Relation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The parents and views above some relations, by oid. Each is looked up once, however many share
 * it.
 */
record Ancestors(Map<String, Ancestors.Member> members) {
  private static final String DIRECTLY_ABOVE =
      """
      SELECT inhparent FROM pg_inherits WHERE inhrelid = reached.id
      UNION ALL
      SELECT ev_class FROM pg_depend JOIN pg_rewrite r ON r.oid = objid JOIN pg_class v ON v.oid = ev_class
      WHERE refclassid = 'pg_class'::regclass AND refobjid = reached.id
        AND classid = 'pg_rewrite'::regclass AND ev_type = '1' AND v.relkind = 'v'
      """;
  private static final String MEMBERS =
      """
      WITH RECURSIVE reached(id) AS (
        SELECT unnest(?::text[]::oid[]) UNION SELECT next.id FROM reached, LATERAL (%s) AS next(id))
      SELECT id, ARRAY(%<s)::text[], nspname, relname, pg_table_is_visible(id), relkind = 'v',
        relkind = 'r' AND (relhassubclass OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = id))
          AND pg_relation_size(id) = 0
      FROM reached JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
      """
          .formatted(DIRECTLY_ABOVE);

  record Member(List<String> above, List<String> names, boolean emptyPart) {}

  /** A view lends its name only if the SQL has it. */
  static Ancestors of(Connection connection, String[] oids, String sql) throws SQLException {
    String lowerCase = sql.toLowerCase(Locale.ROOT);
    return new Ancestors(
        Jdbc.list(
                connection,
                row -> Map.entry(row.getString(1), member(row, lowerCase)),
                MEMBERS,
                (Object) oids)
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  private static Member member(ResultSet row, String sql) throws SQLException {
    boolean unusedView =
        row.getBoolean(6) && !sql.contains(row.getString(4).toLowerCase(Locale.ROOT));
    return new Member(
        List.of((String[]) row.getArray(2).getArray()),
        unusedView ? List.of() : names(row.getString(3), row.getString(4), row.getBoolean(5)),
        row.getBoolean(7));
  }

  static List<String> names(String schema, String name, boolean onSearchPath) {
    return onSearchPath ? List.of(name, schema + "." + name) : List.of(schema + "." + name);
  }

  Relation complete(String oid, Relation alone) {
    Set<String> seen = new HashSet<>();
    List<String> names = new ArrayList<>();
    for (Deque<String> pending = new ArrayDeque<>(List.of(oid)); !pending.isEmpty(); ) {
      String next = pending.pop();
      Member member = members.get(next);
      if (member != null && seen.add(next)) {
        names.addAll(member.names());
        pending.addAll(member.above());
      }
    }
    boolean emptyPart = Optional.ofNullable(members.get(oid)).filter(Member::emptyPart).isPresent();
    return alone.withAncestors(names, emptyPart);
  }
}
