--@ claim In 18.0 alone, a parallel hash join can be a right semi join.
--@ on embedded:18.0 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

--@ measure found
--@ when (major, minor) = (18, 0)
--@ shows Parallel Hash Right Semi Join
--@ answer On {major}.{minor} the plan has a Parallel Hash Right Semi Join, at an estimated cost of {found.cost}.
--@ when (major, minor) <> (18, 0)
--@ shows Parallel Hash Semi Join
--@ answer On {major}.{minor} the plan has a plain Parallel Hash Semi Join, at an estimated cost of {found.cost}.
EXPLAIN SELECT * FROM s WHERE EXISTS (SELECT FROM t WHERE t.id + 0 = s.id);

-- Without workers, every release from 18.0 on has that join.
SET max_parallel_workers_per_gather = 0;
--@ measure control
--@ when major >= 18
--@ shows Hash Right Semi Join
--@ answer Without workers it has a Hash Right Semi Join, and costs {control.cost}.
--@ when major < 18
--@ shows Hash Semi Join
--@ answer Without workers it has a Hash Semi Join, and costs {control.cost}.
EXPLAIN SELECT * FROM s WHERE EXISTS (SELECT FROM t WHERE t.id + 0 = s.id);
