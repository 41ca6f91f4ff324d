--@ claim An index makes the ten newest rows at least ten times as fast to find.
CREATE TABLE t AS SELECT g AS id, g * 7919 % 100000 AS created FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;

--@ measure sorted
--@ shows Sort Method: top-N heapsort
SELECT * FROM t ORDER BY created DESC LIMIT 10;

CREATE INDEX t_created ON t (created);

--@ measure indexed
--@ lacks Sort
--@ same-rows indexed sorted
--@ faster indexed sorted 10
--@ answer With the index the rows are found {indexed against sorted: speed-up} as fast as by a sort. That takes {indexed.buffers} buffers, against {sorted.buffers}.
SELECT * FROM t ORDER BY created DESC LIMIT 10;
