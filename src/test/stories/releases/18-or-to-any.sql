--@ claim From 18, equalities joined by OR become one index condition.
--@ on 17 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure ored
--@ when major >= 18
--@ lacks BitmapOr
--@ shows = ANY
--@ answer On {major} the equalities become one condition with = ANY, which takes {ored.buffers} buffers.
--@ when major < 18
--@ shows BitmapOr
--@ answer On {major} each equality is a search of its own under a BitmapOr, and they take {ored.buffers} buffers.
SELECT * FROM t WHERE id = 1 OR id = 500 OR id = 9000;

-- Different operators cannot be joined.
--@ measure control
--@ shows BitmapOr
--@ answer Different operators need a BitmapOr, and take {control.buffers}.
SELECT * FROM t WHERE id < 2 OR id = 500 OR id > 29999;
