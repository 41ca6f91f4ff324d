--@ claim An Index Scan beats a Seq Scan for a few scattered rows, and loses for many.
--@ vary matches 10 1000 100000
\set matches 1000
CREATE TABLE t AS SELECT g AS id, g * 7919 % 100000 AS k FROM generate_series(1, 100000) g;
CREATE INDEX t_k ON t (k);
VACUUM ANALYZE t;
SET enable_bitmapscan = off;
SET enable_seqscan = off;

--@ measure index_scan
--@ shows Index Scan using t_k
SELECT sum(id) FROM t WHERE k < :matches;

RESET enable_seqscan;
SET enable_indexscan = off;

--@ measure seq_scan
--@ shows Seq Scan on t
--@ crossover index_scan seq_scan by buffers
--@ crossover index_scan seq_scan by time
--@ answer the Index Scan takes {index_scan.buffers} buffers, against {seq_scan.buffers} for the Seq Scan.
SELECT sum(id) FROM t WHERE k < :matches;
