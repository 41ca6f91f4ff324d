--@ claim From 16, count(DISTINCT) can take its order from an index.
--@ on 15 16
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE INDEX t_b ON t (b);
VACUUM ANALYZE;

--@ measure counted
--@ when major >= 16
--@ shows Index Only Scan using t_b
--@ answer On {major} the count takes its rows in order from the index, in {counted.buffers} buffers.
--@ when major < 16
--@ shows Seq Scan on t
--@ answer On {major} the count ignores the index and reads the table, in {counted.buffers} buffers.
SELECT count(DISTINCT b) FROM t;

-- No index has the order of this column.
--@ measure control
--@ shows Seq Scan on t
--@ answer The count of a column without an index reads the table, in {control.buffers}.
SELECT count(DISTINCT a) FROM t;
