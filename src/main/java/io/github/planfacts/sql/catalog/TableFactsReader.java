package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.expression.IndexDefinition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@link TableFacts} in one query, which any role may run. */
public final class TableFactsReader {
  private static final String QUERY =
      """
      SELECT n.nspname, t.relname, rn.nspname || '.' || r.relname, format('%I.%I', rn.nspname, r.relname),
        row_security_active(r.oid) OR row_security_active(t.oid),
        ARRAY(SELECT ARRAY[attname::text, quote_ident(attname), format_type(base, NULL),
                coalesce((SELECT provider = 'b' OR provider <> 'i' AND locale IN ('C', 'POSIX') FROM (
                  SELECT CASE collprovider WHEN 'd' THEN coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') ELSE collprovider::text END,
                    CASE collprovider WHEN 'd' THEN datcollate::text ELSE collcollate::text END
                  FROM pg_collation c, pg_database d WHERE c.oid = attcollation AND datname = current_database()
                ) AS sorting(provider, locale)), true)::text,
                (r.relrowsecurity AND (base = 'varchar'::regtype OR EXISTS (
                  SELECT FROM pg_operator JOIN pg_proc p ON p.oid = oprcode
                  WHERE oprname = '=' AND oprleft = base AND oprright = base AND proleakproof)))::text]
              FROM pg_attribute, LATERAL (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid = atttypid) AS y(base)
              WHERE attrelid = t.oid AND attname = ANY (words)),
        ARRAY(SELECT ARRAY[(SELECT relname::text FROM pg_class WHERE oid = coalesce(pg_partition_root(indexrelid), indexrelid)),
                (SELECT amname::text FROM pg_am a JOIN pg_class i ON relam = a.oid WHERE i.oid = indexrelid),
                indisvalid::text, pg_get_indexdef(indexrelid), (SELECT relname::text FROM pg_class WHERE oid = indexrelid)]
              FROM pg_index WHERE indrelid = t.oid ORDER BY 1),
        ARRAY(SELECT ARRAY[conname::text, confrelid::regclass::text, (
                SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey))]
              FROM pg_constraint WHERE conrelid = t.oid AND contype = 'f' ORDER BY oid),
        ARRAY(SELECT ARRAY[pg_get_partkeydef(relid)] FROM pg_partition_ancestors(t.oid) WHERE relid <> t.oid),
        ARRAY(SELECT ARRAY[pg_get_expr(polqual, polrelid)] FROM pg_policy WHERE polrelid IN (t.oid, r.oid) AND polqual IS NOT NULL),
        ARRAY(SELECT ARRAY[proname::text, bool_or(provolatile = 'v')::text, bool_and(oid < 16384)::text, bool_and(proleakproof)::text]
              FROM pg_proc WHERE proname = ANY (words) GROUP BY proname),
        r.oid
      FROM (SELECT ?::name[], ?::name[], ?::name[] OFFSET 0) AS asked(tables, schemas, words), unnest(tables) AS wanted,
        LATERAL (SELECT oid, relname, relnamespace FROM pg_class WHERE relname = wanted OFFSET 0) AS t,
        LATERAL (SELECT oid, nspname FROM pg_namespace WHERE oid = t.relnamespace OFFSET 0) AS n,
        LATERAL (SELECT oid, relname, relnamespace, relrowsecurity FROM pg_class
                 WHERE oid = coalesce(pg_partition_root(t.oid), t.oid) OFFSET 0) AS r,
        LATERAL (SELECT nspname FROM pg_namespace WHERE oid = r.relnamespace OFFSET 0) AS rn
      WHERE n.nspname = ANY (schemas) OR n.oid = pg_my_temp_schema()
      """;

  private TableFactsReader() {}

  /** The names of the columns and functions in an expression, which are those to ask about. */
  public static Stream<String> wordsIn(Expression expression) {
    return Stream.concat(expression.columns(), expression.functions());
  }

  public static List<TableFacts> read(
      Connection connection,
      Collection<String> tables,
      Collection<String> schemas,
      Collection<String> words)
      throws SQLException {
    return tables.isEmpty()
        ? List.of()
        : Jdbc.list(
            connection,
            TableFactsReader::table,
            QUERY,
            tables.toArray(String[]::new),
            schemas.toArray(String[]::new),
            words.toArray(String[]::new));
  }

  private static TableFacts table(ResultSet row) throws SQLException {
    return new TableFacts(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getLong(12),
        row.getBoolean(5),
        entries(row, 6)
            .collect(
                Collectors.toMap(
                    column -> column[0],
                    column ->
                        new TableFacts.Column(
                            column[1], column[2], isTrue(column[3]), isTrue(column[4])))),
        entries(row, 7)
            .filter(index -> index[3] != null)
            .map(
                index ->
                    new TableFacts.Index(
                        index[0],
                        index[4],
                        index[1],
                        isTrue(index[2]),
                        IndexDefinition.parse(index[3])))
            .toList(),
        entries(row, 8)
            .map(key -> new TableFacts.ForeignKey(key[0], key[1], columnsIn(key[2]).toList()))
            .toList(),
        entries(row, 9).flatMap(key -> columnsIn(key[0])).distinct().toList(),
        entries(row, 10).flatMap(policy -> columnsIn(policy[0])).distinct().toList(),
        entries(row, 11)
            .collect(
                Collectors.toMap(
                    function -> function[0],
                    function ->
                        new TableFacts.Routine(
                            isTrue(function[1]), isTrue(function[2]), isTrue(function[3])))));
  }

  private static Stream<String[]> entries(ResultSet row, int column) throws SQLException {
    return Stream.of((Object[]) row.getArray(column).getArray()).map(String[].class::cast);
  }

  private static Stream<String> columnsIn(String sql) {
    return ExpressionParser.parse(sql).columns();
  }

  private static boolean isTrue(String text) {
    return text.equals("true");
  }
}
