--@ claim From 15, starts_with() can search a B-tree in the C collation.
--@ source PostgreSQL Global Development Group, "PostgreSQL 15 Release Notes"
--@ on 14 15
CREATE TABLE t AS SELECT g AS id, md5(g::text) COLLATE "C" AS code FROM generate_series(1, 30000) g;
CREATE INDEX t_code ON t (code);
VACUUM ANALYZE;

--@ measure prefix
--@ when major >= 15
--@ shows Index Cond
--@ answer On {major}, starts_with() searches the index and takes {prefix.buffers} buffers.
--@ when major < 15
--@ shows Seq Scan on t
--@ answer On {major}, starts_with() reads the whole table and takes {prefix.buffers} buffers.
SELECT * FROM t WHERE starts_with(code, 'c4ca');

-- Cutting the prefix out hides the column from its index.
--@ measure control
--@ shows Seq Scan on t
--@ same-rows prefix control
--@ answer The control, with left(), reads the whole table and takes {control.buffers}.
SELECT * FROM t WHERE left(code, 4) = 'c4ca';
