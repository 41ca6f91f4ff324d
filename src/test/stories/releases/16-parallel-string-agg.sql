--@ claim From 16, parallel workers can each do their part of a string_agg.
--@ source PostgreSQL Global Development Group, "PostgreSQL 16 Release Notes"
--@ on 15 16
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

--@ measure joined
--@ when major >= 16
--@ shows Partial Aggregate
--@ answer On {major} each worker computes a part of the string_agg, at an estimated cost of {joined.cost}.
--@ when major < 16
--@ lacks Partial Aggregate
--@ answer On {major} one process computes the whole string_agg, at an estimated cost of {joined.cost}.
EXPLAIN SELECT string_agg(b::text, ',') FROM t;

-- An aggregate with an order of its own cannot be split.
--@ measure control
--@ lacks Partial Aggregate
--@ answer With an ORDER BY of its own it is not split, and costs {control.cost}.
EXPLAIN SELECT string_agg(b::text, ',' ORDER BY b) FROM t;
