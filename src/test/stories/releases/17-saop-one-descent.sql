--@ claim From 17, an IN list of neighbouring keys descends the B-tree once.
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT array_agg(g) AS ids FROM generate_series(1, 1000) g \gset

--@ measure listed
--@ shows Index Only Scan using t_pkey
--@ when major >= 17
--@ expect listed.buffers < 20
--@ when major < 17
--@ expect listed.buffers > 2000
SELECT count(*) FROM t WHERE id = ANY (:'ids'::int[]);

-- A subquery for each key descends once for each.
--@ measure control
--@ expect control.buffers > 2000
--@ same-rows listed control
--@ answer On {major} the IN list takes {listed.buffers} buffers, against {control.buffers} for a subquery that descends once for each key.
SELECT count((SELECT id FROM t WHERE id = key)) FROM unnest(:'ids'::int[]) AS key;
