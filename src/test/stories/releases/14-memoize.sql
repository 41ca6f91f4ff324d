--@ claim From 14, a nested loop can cache the lookups of repeated keys.
--@ on 14
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure cached
--@ shows Memoize
--@ expect cached.buffers < 300
SELECT sum(y.b) FROM t x JOIN t y ON y.id = x.a;

-- Without the cache, the same loop searches the index for every row.
SET enable_memoize = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
--@ measure control
--@ shows Nested Loop
--@ lacks Memoize
--@ expect control.buffers > 100 * cached.buffers
--@ answer The join takes {cached.buffers} buffers with Memoize, against {control.buffers} without it.
SELECT sum(y.b) FROM t x JOIN t y ON y.id = x.a;
