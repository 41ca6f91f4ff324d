--@ claim From 18, IN (VALUES ...) becomes an array condition in place of a join.
--@ source PostgreSQL Global Development Group, "PostgreSQL 18 Release Notes"
--@ on 17 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure listed
--@ when major >= 18
--@ shows = ANY
--@ lacks Values Scan
--@ answer On {major} the list becomes a condition with = ANY, which takes {listed.buffers} buffers.
--@ when major < 18
--@ shows Values Scan
--@ answer On {major} the list is joined to the table, which takes {listed.buffers} buffers.
SELECT * FROM t WHERE id IN (VALUES (1), (500), (9000));

-- Rows of two columns are still joined.
--@ measure control
--@ shows Values Scan
--@ answer A list of rows with two columns is joined, and takes {control.buffers}.
SELECT * FROM t WHERE (id, a) IN (VALUES (1, 1), (500, 0), (9000, 0));
