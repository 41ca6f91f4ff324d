--@ claim From 19, count(column) of a NOT NULL column becomes count(*), so an index alone can answer.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure counted
--@ when major >= 19
--@ shows Index Only Scan using t_pkey
--@ answer On {major} an Index Only Scan answers the count, in {counted.buffers} buffers.
--@ when major < 19
--@ shows Index Scan using t_pkey
--@ answer On {major} the count needs an Index Scan that visits the table, in {counted.buffers} buffers.
SELECT count(b) FROM t WHERE id < 100;

-- A column that may be NULL has to be read.
ALTER TABLE t ALTER b DROP NOT NULL;
--@ measure control
--@ shows Index Scan using t_pkey
--@ same-rows counted control
--@ answer Once the column may be NULL, it needs an Index Scan, in {control.buffers}.
SELECT count(b) FROM t WHERE id < 100;
