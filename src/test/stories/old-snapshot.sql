--@ claim While another session holds an old snapshot, VACUUM cannot spare an index-only scan the heap.
CREATE TABLE t (id int PRIMARY KEY);

--@ session reader
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT count(*) FROM t;

--@ session main
SET enable_seqscan = off;
SET enable_bitmapscan = off;
INSERT INTO t SELECT generate_series(1, 10000);
VACUUM ANALYZE t;

--@ measure held_back
--@ expect held_back.heap_fetches = 10000
SELECT count(id) FROM t;

--@ session reader
COMMIT;

--@ session main
VACUUM t;

--@ measure control
--@ shows Heap Fetches: 0
--@ answer After VACUUM, the scan makes {held_back.heap_fetches} heap fetches while the old snapshot is held, against {control.heap_fetches} once it has ended.
SELECT count(id) FROM t;
