--@ claim From 17, a test that a column lies in a constant range can search its B-tree.
--@ source PostgreSQL Global Development Group, "PostgreSQL 17 Release Notes"
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure contained
--@ when major >= 17
--@ shows Index Cond
--@ answer On {major} the test searches the index, and takes {contained.buffers} buffers.
--@ when major < 17
--@ shows Seq Scan on t
--@ answer On {major} the test reads the whole table, and takes {contained.buffers} buffers.
SELECT * FROM t WHERE id <@ int4range(10, 20);

-- A multirange is not taken apart.
--@ measure control
--@ shows Seq Scan on t
--@ same-rows contained control
--@ answer The same test of a multirange reads the whole table, and takes {control.buffers}.
SELECT * FROM t WHERE id <@ int4multirange(int4range(10, 15), int4range(15, 20));
