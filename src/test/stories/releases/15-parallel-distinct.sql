--@ claim From 15, parallel workers can each remove their own duplicates for SELECT DISTINCT.
--@ source PostgreSQL Global Development Group, "PostgreSQL 15 Release Notes"
--@ on 14 15
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
\set gathered 'strict $.** ? (@."Node Type" starts with "Gather")."Plan Rows"'

--@ measure kinds
--@ when major >= 15
--@ expect jsonb_path_query_first(kinds.plan, :'gathered')::int < 100
--@ answer On {major} the workers remove duplicates, and are expected to hand on {jsonb_path_query_first(kinds.plan, :'gathered')::int} rows.
--@ when major < 15
--@ expect jsonb_path_query_first(kinds.plan, :'gathered')::int = 30000
--@ answer On {major} the workers are expected to hand on all {jsonb_path_query_first(kinds.plan, :'gathered')::int} rows.
EXPLAIN SELECT DISTINCT a FROM t;

-- For DISTINCT ON, the workers still hand all their rows to one process.
--@ measure control
--@ expect jsonb_path_query_first(control.plan, :'gathered')::int > 20000
--@ answer For DISTINCT ON, the control, they are expected to hand on {jsonb_path_query_first(control.plan, :'gathered')::int}.
EXPLAIN SELECT DISTINCT ON (a) a, b FROM t;
