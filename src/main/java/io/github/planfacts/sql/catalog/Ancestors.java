package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.catalog.Name;
import java.sql.Connection;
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
record Ancestors(Map<String, Ancestors.Member> members, String lowerCaseSql) {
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
      SELECT id, ARRAY(%<s)::text[], ARRAY[nspname, relname]::text[], pg_table_is_visible(id) IS TRUE, relkind = 'v',
        relkind = 'r' AND (relhassubclass OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = id))
          AND pg_relation_size(id) IS NOT DISTINCT FROM 0
      FROM reached JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
      """
          .formatted(DIRECTLY_ABOVE);

  record Member(
      String oid,
      List<String> above,
      Name name,
      boolean onSearchPath,
      boolean isView,
      boolean emptyPart) {}

  static Ancestors of(Connection connection, String[] oids, String sql) throws SQLException {
    return new Ancestors(
        Records.list(connection, Member.class, MEMBERS, (Object) oids).stream()
            .collect(Collectors.toMap(Member::oid, member -> member)),
        sql.toLowerCase(Locale.ROOT));
  }

  static List<String> names(Name name, boolean onSearchPath) {
    String qualified = name.schema() + "." + name.name();
    return onSearchPath ? List.of(name.name(), qualified) : List.of(qualified);
  }

  /** The names of a relation and of all above it. A view lends its name only if the SQL has it. */
  List<String> namesOf(String oid) {
    Set<String> seen = new HashSet<>();
    List<String> names = new ArrayList<>();
    for (Deque<String> pending = new ArrayDeque<>(List.of(oid)); !pending.isEmpty(); ) {
      Member member = members.get(pending.pop());
      if (member != null && seen.add(member.oid())) {
        if (!member.isView()
            || lowerCaseSql.contains(member.name().name().toLowerCase(Locale.ROOT))) {
          names.addAll(names(member.name(), member.onSearchPath()));
        }
        pending.addAll(member.above());
      }
    }
    return names;
  }

  boolean isEmptyPart(String oid) {
    return Optional.ofNullable(members.get(oid)).filter(Member::emptyPart).isPresent();
  }
}
