--@ claim From 18, an index on (a, b) serves a condition on b alone.
--@ on 17 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE INDEX t_ab ON t (a, b);
VACUUM ANALYZE;

--@ measure lookup
--@ when major >= 18
--@ shows Index Cond: (b = 42)
--@ expect lookup.buffers < 50
--@ answer On {major} the lookup searches the index on (a, b), and takes {lookup.buffers} buffers.
--@ when major < 18
--@ shows Seq Scan on t
--@ answer On {major} the lookup reads the whole table, and takes {lookup.buffers} buffers.
SELECT * FROM t WHERE b = 42;

-- There is nothing to skip if every row has its own value in the first column.
DROP INDEX t_ab;
CREATE INDEX t_idb ON t (id, b);
--@ measure control
--@ shows Seq Scan on t
--@ same-rows lookup control
--@ answer With an index whose first column is unique, it reads the whole table and takes {control.buffers}.
SELECT * FROM t WHERE b = 42;
