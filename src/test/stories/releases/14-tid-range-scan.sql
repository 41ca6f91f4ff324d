--@ claim From 14, a range of ctid reads only its own pages.
--@ on 14
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure ranged
--@ shows Tid Range Scan on t
--@ expect ranged.buffers < 10
SELECT * FROM t WHERE ctid < '(2,0)';

-- Without that scan, the whole table is read for the same rows.
SET enable_tidscan = off;
--@ measure control
--@ shows Seq Scan on t
--@ expect control.buffers > 150
--@ same-rows ranged control
--@ answer The Tid Range Scan takes {ranged.buffers} buffers, against {control.buffers} for a Seq Scan that finds the same rows.
SELECT * FROM t WHERE ctid < '(2,0)';
