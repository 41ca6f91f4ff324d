--@ claim From 18, a join of a table to itself on its key is removed.
--@ on 17 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure twice
--@ when major >= 18
--@ lacks Join
--@ answer On {major} the join is removed, and the query takes {twice.buffers} buffers.
--@ when major < 18
--@ shows Hash Join
--@ answer On {major} the join stays, and the query takes {twice.buffers} buffers.
SELECT x.a, y.b FROM t x JOIN t y USING (id);

-- Without the key, nothing proves that each row meets only itself.
ALTER TABLE t DROP CONSTRAINT t_pkey;
--@ measure control
--@ shows Hash Join
--@ same-rows twice control
--@ answer Without the key the join stays, and takes {control.buffers}.
SELECT x.a, y.b FROM t x JOIN t y USING (id);
