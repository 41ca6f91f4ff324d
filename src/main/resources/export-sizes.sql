-- Prints a database's sizes and statistics for planfacts' Sizes.read, on PostgreSQL 14 to 19:
--
--   psql -At -f export-sizes.sql shop > production.sizes
--
-- It only reads, and any role may run it. A column's statistics come out if the role may read that column.
-- No value of any column comes out, but for booleans and enums. Nor does the text of any expression,
-- predicate or partition bound. To let the values of some columns out, name them, or give * for all:
--
--   psql -At -c "SET planfacts.keep = 'orders.status, sales.regions.*'" -f export-sizes.sql shop > production.sizes
WITH keep AS (
  SELECT ARRAY(
    SELECT btrim(name, E' \t\r\n') FROM unnest(string_to_array(current_setting('planfacts.keep', true), ',')) AS name
    WHERE btrim(name, E' \t\r\n') <> '' ORDER BY 1) AS names
), relations AS MATERIALIZED (
  SELECT c.oid, nspname::text AS schema, relname::text AS name, relkind, relam, relpages, reltuples, relallvisible,
    coalesce(pg_relation_size(c.oid) / current_setting('block_size')::int, 0) AS pages
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'm', 'p', 'i') AND relpersistence <> 't' AND nspname !~ '^pg_' AND nspname <> 'information_schema'
), sized AS MATERIALIZED (
  -- As the planner does, take the rows that were last counted to have grown with the file.
  SELECT *, CASE WHEN reltuples < 0 THEN NULL WHEN relpages > 0 THEN round(reltuples::float8 * pages / relpages)
    WHEN pages = 0 THEN reltuples END::bigint AS rows
  FROM relations
), statistics AS MATERIALIZED (
  SELECT r.oid, r.schema, r.name, r.relkind, a.attnum, s.attname::text AS column_name, inherited, null_frac, avg_width, n_distinct, correlation,
    most_common_freqs,
    CASE WHEN is_kept THEN most_common_vals::text END AS common_values,
    CASE WHEN is_kept THEN histogram_bounds::text END AS histogram,
    CASE WHEN is_kept THEN most_common_elems::text END AS elements,
    CASE WHEN is_kept THEN most_common_elem_freqs END AS element_frequencies,
    elem_count_histogram
  FROM pg_stats s
  JOIN relations r ON r.schema = s.schemaname AND r.name = s.tablename
  JOIN pg_attribute a ON a.attrelid = r.oid AND a.attname = s.attname
  JOIN pg_type t ON t.oid = a.atttypid
  JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
  JOIN relations root ON root.oid = coalesce(pg_partition_root(r.oid), r.oid),
  keep, LATERAL (
    SELECT base.oid = 'bool'::regtype OR base.typtype = 'e' AND r.relkind <> 'i' OR '*' = ANY (names) OR EXISTS (
      SELECT FROM unnest(ARRAY[r.schema || '.' || r.name, root.schema || '.' || root.name,
        CASE WHEN pg_table_is_visible(r.oid) THEN r.name END, CASE WHEN pg_table_is_visible(root.oid) THEN root.name END]) AS owner
      WHERE names && ARRAY[owner || '.' || s.attname, owner || '.*'])) AS decision(is_kept)
), lines AS MATERIALIZED (
  SELECT 1 AS part, '' AS schema, '' AS name, 0 AS place, json_build_object(
    'planfacts sizes', 1, 'server', split_part(current_setting('server_version'), ' ', 1),
    'locale provider', CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
    'locale', coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', datcollate::text),
    'date style', current_setting('DateStyle'), 'values kept', names) AS line
  FROM pg_database d, keep WHERE datname = current_database()
  UNION ALL
  SELECT 2, '', name, 0, json_build_object('setting', name, 'value', setting)
  FROM pg_settings
  -- The names of the planner's four categories are translated, so each goes by one of its settings.
  WHERE context = 'user' AND (category IN (SELECT category FROM pg_settings WHERE name IN ('enable_seqscan', 'seq_page_cost', 'geqo', 'join_collapse_limit')) OR name IN (
    'work_mem', 'hash_mem_multiplier', 'max_parallel_workers_per_gather', 'parallel_leader_participation'))
  UNION ALL
  SELECT 3, schema, name, 0, json_build_object(
    'schema', schema, 'table', name, 'partition of', (SELECT p.name FROM pg_inherits JOIN relations p ON p.oid = inhparent AND p.relkind = 'p' WHERE inhrelid = sized.oid),
    'rows', rows, 'pages', pages, 'all-visible pages', least(relallvisible, pages))
  FROM sized WHERE relkind <> 'i'
  UNION ALL
  SELECT 3, i.schema, i.name, 0, json_build_object(
    'schema', i.schema, 'index', i.name, 'on', t.name, 'method', amname, 'partial', indpred IS NOT NULL, 'columns', columns,
    'rows', i.rows, 'pages', i.pages,
    -- Only a superuser can read a B-tree's height, so it is worked out from the pages and the width of a key.
    'height', CASE WHEN amname <> 'btree' THEN NULL WHEN i.pages <= 3 THEN 0 ELSE greatest(1, ceil(ln(i.pages - 2) / ln(greatest(2,
      0.7 * current_setting('block_size')::int / (4 + 8 * ceil((8 + key_width) / 8.0)))))) END::int)
  FROM sized i JOIN pg_index ON indexrelid = i.oid JOIN relations t ON t.oid = indrelid JOIN pg_am ON pg_am.oid = i.relam,
  LATERAL (
    SELECT string_agg(coalesce(a.attname::text, '(expression)'), ', ' ORDER BY n),
      sum(coalesce(nullif(greatest(a.attlen, 0), 0), (
        SELECT avg_width FROM pg_stats WHERE schemaname = t.schema::name AND tablename = t.name::name AND attname = a.attname AND NOT inherited), 24))
    FROM unnest(indkey::int2[]) WITH ORDINALITY AS key(number, n) LEFT JOIN pg_attribute a ON attrelid = indrelid AND attnum = number
    WHERE n <= indnkeyatts) AS keys(columns, key_width)
  UNION ALL
  SELECT 3, schema, name, 2 * attnum + inherited::int, json_build_object(
    'schema', schema, 'of', name, 'column', CASE relkind WHEN 'i' THEN attnum::text ELSE column_name END, 'with children', nullif(inherited, false),
    'nulls', null_frac, 'width', avg_width, 'distinct', n_distinct, 'correlation', correlation, 'frequencies', most_common_freqs,
    'values', common_values, 'histogram', histogram, 'elements', elements, 'element frequencies', element_frequencies,
    'element counts', elem_count_histogram)
  FROM statistics
)
SELECT line FROM (
  SELECT part, schema, name, place, json_strip_nulls(line)::text AS line FROM lines
  UNION ALL
  SELECT 4, '', '', 0, '{"lines":' || count(*) + 1 || '}' FROM lines) AS file
ORDER BY part, schema COLLATE "C", name COLLATE "C", place;
