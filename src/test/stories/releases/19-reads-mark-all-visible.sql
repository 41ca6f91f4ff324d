--@ claim From 19, a plain read marks pages all-visible, so an index-only scan needs no VACUUM.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
ANALYZE t;
SELECT sum(b) FROM t;
SET enable_seqscan = off;
SET enable_bitmapscan = off;

--@ measure after_read
--@ when major >= 19
--@ expect after_read.heap_fetches < 200
--@ when major < 19
--@ expect after_read.heap_fetches = 30000
SELECT count(id) FROM t;

-- Changed pages lose the mark.
UPDATE t SET b = b + 1;
--@ measure control
--@ expect control.heap_fetches >= 30000
--@ answer On {major} the index-only scan makes {after_read.heap_fetches} heap fetches after a plain read, against {control.heap_fetches} after an UPDATE of every row.
SELECT count(id) FROM t;
