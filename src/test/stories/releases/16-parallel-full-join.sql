--@ claim From 16, a full join can use a parallel hash.
--@ source PostgreSQL Global Development Group, "PostgreSQL 16 Release Notes"
--@ on 15 16
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

--@ measure paired
--@ when major >= 16
--@ shows Parallel Hash Full Join
--@ answer On {major} the plan has a Parallel Hash Full Join, and its estimated cost is {paired.cost}.
--@ when major < 16
--@ lacks Parallel Hash Full Join
--@ answer On {major} the full join has no parallel hash, and the plan's estimated cost is {paired.cost}.
EXPLAIN SELECT count(*) FROM t x FULL JOIN t y ON x.id + 0 = y.b;

-- Without a shared hash table, no worker can know which rows found no partner.
SET enable_parallel_hash = off;
--@ measure control
--@ shows Hash Full Join
--@ lacks Parallel Hash Full Join
--@ answer With enable_parallel_hash off, the cost is {control.cost}.
EXPLAIN SELECT count(*) FROM t x FULL JOIN t y ON x.id + 0 = y.b;
