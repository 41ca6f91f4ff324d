--@ claim From 17, UNION can merge inputs that come sorted.
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure united
--@ when major >= 17
--@ shows Merge Append
--@ expect united.buffers < 20
--@ answer On {major} the UNION merges its sorted inputs, and its first rows take {united.buffers} buffers.
--@ when major < 17
--@ lacks Merge Append
--@ expect united.buffers > 300
--@ answer On {major} the UNION reads both inputs whole, and its first rows take {united.buffers} buffers.
SELECT id FROM t UNION SELECT id FROM t ORDER BY id LIMIT 10;

-- No index has the order of this column, so both inputs are read whole.
--@ measure control
--@ expect control.buffers > 300
--@ answer On a column that no index sorts, they take {control.buffers}.
SELECT b FROM t UNION SELECT b FROM t ORDER BY b LIMIT 10;
