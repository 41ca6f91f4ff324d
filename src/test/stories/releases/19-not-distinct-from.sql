--@ claim From 19, IS NOT DISTINCT FROM a constant can search an index.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure lookup
--@ when major >= 19
--@ shows Index Cond: (id = 42)
--@ answer On {major} the lookup searches the index, and takes {lookup.buffers} buffers.
--@ when major < 19
--@ shows Seq Scan on t
--@ answer On {major} the lookup reads the whole table, and takes {lookup.buffers} buffers.
SELECT * FROM t WHERE id IS NOT DISTINCT FROM 42;

-- The value of a subquery may be NULL, as far as the planner knows.
--@ measure control
--@ shows Seq Scan on t
--@ same-rows lookup control
--@ answer With a subquery in place of the constant, it reads the whole table and takes {control.buffers}.
SELECT * FROM t WHERE id IS NOT DISTINCT FROM (SELECT 42);
