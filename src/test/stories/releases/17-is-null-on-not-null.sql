--@ claim From 17, IS NULL on a NOT NULL column reads nothing.
--@ source PostgreSQL Global Development Group, "PostgreSQL 17 Release Notes"
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure nulls
--@ when major >= 17
--@ shows One-Time Filter: false
--@ expect nulls.buffers = 0
--@ answer On {major} the query skips the table, and takes {nulls.buffers} buffers.
--@ when major < 17
--@ shows Seq Scan on t
--@ answer On {major} the query reads the whole table, and takes {nulls.buffers} buffers.
SELECT * FROM t WHERE b IS NULL;

-- Without the constraint, the table has to be read.
ALTER TABLE t ALTER b DROP NOT NULL;
--@ measure control
--@ shows Seq Scan on t
--@ answer Without the NOT NULL constraint it takes {control.buffers}.
SELECT * FROM t WHERE b IS NULL;
