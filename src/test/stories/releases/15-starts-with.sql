--@ claim From 15, starts_with() can search a B-tree in the C collation.
--@ source PostgreSQL Global Development Group, "PostgreSQL 15 Release Notes"
--@ on 14 15
CREATE TABLE t AS SELECT g AS id, md5(g::text) COLLATE "C" AS code FROM generate_series(1, 30000) g;
CREATE INDEX t_code ON t (code);
VACUUM ANALYZE;

--@ measure prefix
--@ when major >= 15
--@ shows Index Cond
--@ when major < 15
--@ shows Seq Scan on t
SELECT * FROM t WHERE starts_with(code, 'c4ca');

-- Cutting the prefix out hides the column from its index.
--@ measure control
--@ shows Seq Scan on t
--@ same-rows prefix control
SELECT * FROM t WHERE left(code, 4) = 'c4ca';
