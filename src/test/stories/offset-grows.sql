--@ claim The work of OFFSET grows with the page number, and that of a search by key does not.
--@ vary skipped 10000 40000 160000
\set skipped 40000
CREATE TABLE t AS SELECT g AS id, g % 7 AS a FROM generate_series(1, 200000) g;
CREATE UNIQUE INDEX t_id ON t (id);
VACUUM ANALYZE t;

--@ measure by_offset
--@ growth by_offset.buffers is linear
SELECT * FROM t ORDER BY id OFFSET :skipped LIMIT 20;

--@ measure by_key
--@ growth by_key.buffers is flat
--@ same-rows by_key by_offset
--@ answer the page takes {by_offset.buffers} buffers by OFFSET, against {by_key.buffers} by key.
SELECT * FROM t WHERE id > :skipped ORDER BY id LIMIT 20;
