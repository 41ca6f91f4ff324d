--@ claim From 16, an unused left join to a partitioned table is removed.
--@ on 15 16
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
CREATE TABLE p (id int PRIMARY KEY, a int) PARTITION BY HASH (id);
CREATE TABLE p0 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE p1 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO p SELECT g, g FROM generate_series(1, 1000) g;
VACUUM ANALYZE;

--@ measure unused
--@ when major >= 16
--@ lacks p0
--@ answer On {major} the join is removed, and the query takes {unused.buffers} buffers.
--@ when major < 16
--@ shows p0
--@ answer On {major} the join stays, and the query takes {unused.buffers} buffers.
SELECT s.* FROM s LEFT JOIN p ON p.id = s.id;

-- A join on a column that is not unique could repeat rows, so it stays.
--@ measure control
--@ shows p0
--@ same-rows unused control
--@ answer A join on a column that is not unique stays, and takes {control.buffers}.
SELECT s.* FROM s LEFT JOIN p ON p.a = s.id;
