--@ claim From 14.18, 15.13, 16.9 and 17.5, count(*) by a bitmap scan no longer skips all-visible pages.
--@ on embedded:17.4 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE INDEX t_a ON t (a);
VACUUM ANALYZE;
SET enable_seqscan = off;
SET enable_indexscan = off;
\set first_minor 'CASE major WHEN 14 THEN 18 WHEN 15 THEN 13 WHEN 16 THEN 9 WHEN 17 THEN 5 ELSE 0 END'

--@ measure counted
--@ shows Bitmap Heap Scan on t
--@ when minor >= :first_minor
--@ expect counted.buffers > 160
--@ answer On {major}.{minor} the count reads the all-visible pages, and takes {counted.buffers} buffers.
--@ when minor < :first_minor
--@ expect counted.buffers < 20
--@ answer On {major}.{minor} the count skips the all-visible pages, and takes {counted.buffers} buffers.
SELECT count(*) FROM t WHERE a = 5;

-- A query that needs a column has always read the pages.
--@ measure control
--@ shows Bitmap Heap Scan on t
--@ expect control.buffers > 160
--@ answer A sum, which needs a column, takes {control.buffers}.
SELECT sum(b) FROM t WHERE a = 5;
