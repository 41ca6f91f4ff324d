--@ claim From 17, a correlated IN becomes a join.
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;

--@ measure correlated
--@ when major >= 17
--@ lacks SubPlan
--@ expect correlated.buffers < 200
--@ answer On {major} the IN becomes a join, and takes {correlated.buffers} buffers.
--@ when major < 17
--@ shows SubPlan
--@ expect correlated.buffers > 10000
--@ answer On {major} the subquery runs for each row, and takes {correlated.buffers} buffers.
SELECT * FROM s WHERE s.id IN (SELECT t.b FROM t WHERE t.a = s.id);

-- Under an OR, the subquery still runs once for each row.
--@ measure control
--@ shows SubPlan
--@ expect control.buffers > 10000
--@ answer Under an OR it runs for each row, and takes {control.buffers}.
SELECT * FROM s WHERE s.id IN (SELECT t.b FROM t WHERE t.a = s.id) OR s.name = '';
