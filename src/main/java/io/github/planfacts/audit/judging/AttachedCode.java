package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Something on a table, or on one of its partitions or children, that a change of it may run.
 *
 * @param function the oid of a trigger's, or 0
 * @param expression its own SQL, if it has any
 * @param columns those that it depends on being given or set, or none
 */
record AttachedCode(Kind kind, long function, String expression, List<String> columns) {
  /** A trigger's type has 1 for each row, 4 for INSERT, 8 for DELETE and 16 for UPDATE. */
  private static final String QUERY =
      """
      WITH RECURSIVE given AS (SELECT ?::oid AS own, ?::int AS event, ?::text AS command, ?::text AS of_rule
      ), family(id) AS (
        SELECT own FROM given UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id
      ), types(attname, id) AS (
        SELECT attname, atttypid FROM pg_attribute, given WHERE attrelid = own AND attnum > 0 AND atttypid >= 16384
        UNION SELECT attname, coalesce(nullif(typbasetype, 0), typelem) FROM types JOIN pg_type ON oid = id
      )
      SELECT kind, function, coalesce(expression, ''), coalesce(columns, '{}') FROM given, LATERAL (
        SELECT CASE WHEN tgtype & event = 0 THEN 'MOVED' ELSE 'TRIGGER' END, tgfoid, substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE FUNCTION '),
          CASE WHEN tgtype & event = 0 THEN ARRAY(SELECT attname::text FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid
              WHERE partrelid IN (TABLE family) AND attnum > 0 AND (attnum = ANY (partattrs) OR partexprs IS NOT NULL))
            ELSE ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = tgrelid AND attnum = ANY (tgattr)) END
        FROM pg_trigger WHERE tgrelid IN (TABLE family) AND NOT tgisinternal AND tgenabled IN ('O', 'A')
          AND (tgtype & event <> 0 AND (tgrelid = own OR tgtype & 1 = 1) OR event = 16 AND tgtype & 12 <> 0 AND tgtype & 1 = 1)
        UNION ALL
        SELECT CASE attgenerated WHEN '' THEN 'DEFAULT' ELSE 'CHECK' END, 0,
          CASE WHEN attidentity = '' THEN coalesce(pg_get_expr(adbin, adrelid), (SELECT typdefault FROM pg_type WHERE oid = atttypid))
            ELSE (SELECT format('nextval(%L)', min(objid)::regclass) FROM pg_depend
              WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i') END,
          CASE attgenerated WHEN '' THEN ARRAY[attname::text] END
        FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = own AND (atthasdef OR attidentity <> '' OR atttypid >= 16384)
        UNION ALL
        SELECT 'CHECK', 0, pg_get_expr(conbin, conrelid), NULL FROM pg_constraint WHERE conrelid IN (TABLE family) AND contype = 'c'
        UNION ALL
        SELECT 'CHECK', 0, pg_get_expr(conbin, 0), ARRAY[attname::text] FROM types JOIN pg_constraint ON contypid = id
        UNION ALL
        SELECT 'CHECK', 0, concat_ws(' ', pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid)), NULL FROM pg_index WHERE indrelid IN (TABLE family)
        UNION ALL
        SELECT 'CHECK', 0, pg_get_expr(coalesce(polwithcheck, polqual), polrelid), NULL FROM pg_policy
        WHERE polrelid = own AND polcmd::text IN ('*', command) AND row_security_active(own)
          AND EXISTS (SELECT FROM unnest(polroles) AS role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END)
        UNION ALL
        SELECT 'RULE', 0, pg_get_ruledef(oid), NULL FROM pg_rewrite WHERE ev_class = own AND ev_type::text = of_rule AND ev_enabled IN ('O', 'A')
      ) AS attached(kind, function, expression, columns)
      WHERE function <> 0 OR expression <> ''
      """;

  enum Kind {
    TRIGGER,
    /** A trigger that an UPDATE fires by moving a row to another partition. */
    MOVED,
    DEFAULT,
    /** Any expression that is worked out for each new row. */
    CHECK,
    RULE
  }

  static List<AttachedCode> runBy(Connection connection, long table, Change change)
      throws SQLException {
    Object[] binds =
        switch (change.kind()) {
          case INSERT -> new Object[] {table, 4, "a", "3"};
          case DELETE -> new Object[] {table, 8, "d", "4"};
          case UPDATE -> new Object[] {table, 16, "w", "2"};
        };
    return Jdbc.list(
            connection,
            row ->
                new AttachedCode(
                    Kind.valueOf(row.getString(1)),
                    row.getLong(2),
                    row.getString(3),
                    List.of((String[]) row.getArray(4).getArray())),
            QUERY,
            binds)
        .stream()
        .filter(attached -> attached.isRunBy(change))
        .toList();
  }

  private boolean isRunBy(Change change) {
    boolean inserts = change.kind() == Change.Kind.INSERT;
    boolean concernsIt =
        change.kind() != Change.Kind.UPDATE || columns.isEmpty() || change.assignsAny(columns);
    return switch (kind) {
      case TRIGGER, RULE -> concernsIt;
      case MOVED -> change.assignsAny(columns);
      case CHECK -> concernsIt && change.kind() != Change.Kind.DELETE;
      case DEFAULT ->
          (change.kind() != Change.Kind.DELETE
                  && concernsIt
                  && change.code().tokens().has("default"))
              || (inserts && !change.code().inserts(columns.get(0)));
    };
  }
}
