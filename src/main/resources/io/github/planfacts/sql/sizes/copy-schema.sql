-- The definitions that the planner needs, in the order in which to make them. Defaults and
-- rights are left out. With each come the tables whose plans would be wrong without it.
-- The one bind is the COLLATE clause for text in the database's own locale.
WITH schemas AS (
  SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
), of_extensions AS (
  SELECT objid FROM pg_depend WHERE deptype = 'e'
), relations AS (
  SELECT * FROM pg_class WHERE relnamespace IN (TABLE schemas) AND oid NOT IN (TABLE of_extensions)
), types AS (
  SELECT * FROM pg_type WHERE typnamespace IN (TABLE schemas) AND oid NOT IN (TABLE of_extensions)
), columns AS (
  SELECT attrelid, string_agg(format('%I %s%s%s', attname, format_type(atttypid, atttypmod),
    CASE attcollation WHEN 0 THEN '' WHEN 100 THEN ?::text ELSE ' COLLATE ' || attcollation::regcollation END,
    CASE WHEN attnotnull THEN ' NOT NULL' END), ', ' ORDER BY attnum) AS list
  FROM pg_attribute WHERE attrelid IN (SELECT oid FROM relations) AND attnum > 0 AND NOT attisdropped GROUP BY 1
)
SELECT definition, ARRAY(SELECT id::regclass::text FROM unnest(CASE
  WHEN step IN (8, 10) THEN (SELECT array_remove(ARRAY[conrelid, confrelid], 0::oid) FROM pg_constraint WHERE oid = definitions.oid)
  WHEN step = 9 THEN ARRAY(SELECT indrelid FROM pg_index WHERE indexrelid = definitions.oid)
  WHEN step = 11 THEN ARRAY[oid]
  WHEN step = 12 THEN ARRAY(SELECT polrelid FROM pg_policy WHERE oid = definitions.oid AND row_security_active(polrelid))
  WHEN step = 13 THEN ARRAY(SELECT tgrelid FROM pg_trigger WHERE oid = definitions.oid)
  WHEN step = 14 THEN ARRAY(SELECT ev_class FROM pg_rewrite WHERE oid = definitions.oid) END) AS id)
FROM (
  SELECT 1, oid, 'CREATE SCHEMA IF NOT EXISTS ' || oid::regnamespace FROM schemas
  UNION ALL
  SELECT 2, oid, format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA %s', extname, extnamespace::regnamespace) FROM pg_extension
  UNION ALL
  SELECT 3, oid, format('CREATE COLLATION %s (provider = %s, locale = %L, deterministic = %s)', oid::regcollation,
    CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
    coalesce(c ->> 'colllocale', c ->> 'colliculocale', c ->> 'collcollate'), collisdeterministic::text)
  FROM pg_collation, to_jsonb(pg_collation) AS c WHERE collnamespace IN (TABLE schemas)
  UNION ALL
  SELECT 4, oid, CASE typtype
    WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', oid::regtype,
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = types.oid))
    ELSE format('CREATE DOMAIN %s AS %s', oid::regtype, format_type(typbasetype, typtypmod)) END
  FROM types WHERE typtype IN ('e', 'd')
  UNION ALL
  SELECT 5, oid, CASE
    WHEN relkind = 'S' THEN 'CREATE SEQUENCE ' || oid::regclass
    WHEN relkind = 'c' THEN format('CREATE TYPE %s AS (%s)', oid::regclass, list)
    WHEN relispartition THEN format('CREATE TABLE %s PARTITION OF %s %s%s', oid::regclass, parents, pg_get_expr(relpartbound, oid),
      ' PARTITION BY ' || pg_get_partkeydef(oid))
    ELSE format('CREATE TABLE %s (%s)%s%s', oid::regclass, list, ' INHERITS (' || parents || ')', ' PARTITION BY ' || pg_get_partkeydef(oid)) END
  FROM relations LEFT JOIN columns ON attrelid = oid,
    LATERAL (SELECT string_agg(inhparent::regclass::text, ', ') FROM pg_inherits WHERE inhrelid = oid) AS inherited(parents)
  WHERE relkind IN ('S', 'c', 'r', 'p')
  UNION ALL
  -- The copy's server must not run another server's code in C or in an untrusted language.
  SELECT 6, oid, pg_get_functiondef(oid) FROM pg_proc
  WHERE pronamespace IN (TABLE schemas) AND oid NOT IN (TABLE of_extensions) AND prokind = 'f'
    AND prolang IN (SELECT oid FROM pg_language WHERE lanpltrusted)
  UNION ALL
  SELECT 7, oid, format('CREATE %sVIEW %s%s AS %s', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, oid::regclass,
    ' WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
  FROM relations WHERE relkind IN ('v', 'm')
  UNION ALL
  SELECT CASE contype WHEN 'f' THEN 10 ELSE 8 END, oid, format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
  FROM pg_constraint WHERE conrelid IN (SELECT oid FROM relations) AND contype IN ('p', 'u', 'x', 'c', 'f') AND conislocal AND conparentid = 0
  UNION ALL
  SELECT 9, oid, replace(pg_get_indexdef(oid), ' ON ONLY ', ' ON ') FROM relations JOIN pg_index ON indexrelid = oid
  WHERE indisvalid AND NOT relispartition AND indrelid IN (SELECT oid FROM relations)
    AND oid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u', 'x'))
  UNION ALL
  SELECT 11, oid, format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', oid::regclass) FROM relations WHERE relrowsecurity AND row_security_active(oid)
  UNION ALL
  SELECT 12, oid, format('CREATE POLICY %I ON %s AS %s FOR %s%s%s', polname, polrelid::regclass,
    CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
    CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
    ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
  FROM pg_policy WHERE EXISTS (SELECT FROM unnest(polroles) AS role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END)
  UNION ALL
  SELECT 13, oid, pg_get_triggerdef(oid) FROM pg_trigger
  WHERE tgrelid IN (SELECT oid FROM relations) AND NOT tgisinternal AND tgparentid = 0 AND tgenabled IN ('O', 'A')
  UNION ALL
  SELECT 14, oid, pg_get_ruledef(oid) FROM pg_rewrite
  WHERE ev_class IN (SELECT oid FROM relations) AND rulename <> '_RETURN' AND ev_enabled IN ('O', 'A')
) AS definitions(step, oid, definition)
ORDER BY step, oid
