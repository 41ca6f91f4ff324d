package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.json.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** Reads from the test database's catalog the tables that a statement needs sizes for. */
final class TestSchema {
  // The sub-selects hide the binds, so that the server keeps one plan, and OFFSET 0 keeps that to
  // index lookups.
  private static final String OUTLINE =
      """
      json_build_array(%1$s.oid::int8, ARRAY[(SELECT nspname FROM pg_namespace WHERE oid = %1$s.relnamespace), %1$s.relname], %1$s.relnatts,
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = %1$s.oid AND contype = 'f' OFFSET 0) OR EXISTS (
          SELECT FROM pg_attribute named WHERE named.attrelid = %1$s.oid AND named.attname ~ '_id$' AND NOT EXISTS (
            SELECT FROM pg_constraint WHERE conrelid = named.attrelid AND contype = 'p' AND conkey = ARRAY[named.attnum] OFFSET 0) OFFSET 0),
        %1$s.relispopulated,
        EXISTS (SELECT FROM pg_constraint, LATERAL (SELECT atttypid FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[1] OFFSET 0) AS key
          WHERE conrelid = %1$s.oid AND contype = 'p' AND cardinality(conkey) = 1 AND atttypid = 'int2'::regtype OFFSET 0))
      """;

  private static final String COLUMNS =
      """
      ARRAY(SELECT json_build_array(attnum, attname, base.typname, format_type(atttypid, atttypmod), base.typcategory, base.typlen, attnotnull,
          (SELECT count(*) FROM pg_enum WHERE enumtypid = base.oid),
          (SELECT coalesce(min(pg_get_expr(conbin, conrelid)), '') FROM pg_constraint WHERE conrelid = attrelid AND contype = 'c' AND conkey = ARRAY[attnum]),
          coalesce((SELECT %s FROM pg_constraint, LATERAL (SELECT * FROM pg_class WHERE oid = confrelid OFFSET 0) AS parent
           WHERE conrelid = attrelid AND contype = 'f' AND conkey = ARRAY[attnum] AND NOT relispartition LIMIT 1), '[]'))
        FROM pg_attribute, LATERAL (SELECT coalesce(nullif(typbasetype, 0), oid) AS id FROM pg_type WHERE oid = atttypid OFFSET 0) AS own,
          LATERAL (SELECT * FROM pg_type WHERE oid = own.id OFFSET 0) AS base
        WHERE attrelid = %%s AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v' %%s ORDER BY attnum)
      """
          .formatted(OUTLINE.formatted("parent"));

  private static final String TABLES =
      """
      WITH RECURSIVE family(id) AS (
        SELECT coalesce(pg_partition_root(id), id)::oid FROM unnest((SELECT ?::oid[])) AS id
        UNION SELECT inhrelid FROM family, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = id OFFSET 0) AS children)
      SELECT json_build_array(t.oid::int8, ARRAY[nspname, t.relname], t.relkind <> 'p', t.relhassubclass, %s,
        ARRAY(SELECT unnest(ARRAY[(SELECT nspname FROM pg_namespace WHERE oid = p.relnamespace), p.relname])
          FROM pg_inherits, LATERAL (SELECT * FROM pg_class WHERE oid = inhparent OFFSET 0) AS p WHERE inhrelid = t.oid AND t.relispartition),
        greatest(1, count(*) FILTER (WHERE t.relkind <> 'p') OVER (PARTITION BY root.oid)), pg_relation_size(t.oid),
        ARRAY(SELECT json_build_array(attname, pg_get_expr(part.relpartbound, part.oid))
          FROM pg_partition_ancestors(t.oid), LATERAL (
            SELECT c.oid, relpartbound, attname FROM pg_class c JOIN pg_inherits ON inhrelid = c.oid JOIN pg_partitioned_table ON partrelid = inhparent
            JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0] WHERE c.oid = relid AND partnatts = 1 OFFSET 0) AS part
          WHERE t.relispartition),
        %s,
        ARRAY(SELECT json_build_array(indexrelid::int8, ARRAY[nspname, i.relname], (SELECT amname FROM pg_am WHERE oid = i.relam), indisunique,
            indkey::int2[], indnkeyatts, coalesce(pg_get_expr(indpred, indrelid), ''), %s)
          FROM pg_index, LATERAL (SELECT relname, relam FROM pg_class WHERE oid = indexrelid OFFSET 0) AS i WHERE indrelid = t.oid ORDER BY indexrelid))
      FROM family, LATERAL (SELECT * FROM pg_class WHERE oid = id OFFSET 0) AS t,
        LATERAL (SELECT nspname FROM pg_namespace WHERE oid = t.relnamespace OFFSET 0) AS n,
        LATERAL (SELECT * FROM pg_class WHERE oid = coalesce(pg_partition_root(id), id) OFFSET 0) AS root
      WHERE t.oid >= 16384 AND t.relkind IN ('r', 'm', 'p') AND t.relpersistence <> 't'
      ORDER BY t.oid
      """
          .formatted(
              OUTLINE.formatted("root"),
              COLUMNS.formatted("t.oid", ""),
              COLUMNS.formatted("indexrelid", "AND indkey[attnum - 1] = 0"));

  private TestSchema() {}

  /** These tables, with all their partitions and children. */
  static List<TestTable> read(Connection connection, Collection<Long> oids) throws SQLException {
    List<String> rows = Jdbc.texts(connection, TABLES, (Object) oids.toArray(Long[]::new));
    return Records.of(TestTable.class, rows.stream().map(row -> Json.read(row).value()).toList());
  }
}
