--@ claim From 17, the order of a materialized CTE spares the query its own sort.
--@ source PostgreSQL Global Development Group, "PostgreSQL 17 Release Notes"
--@ on 16 17
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure ordered
--@ when major >= 17
--@ lacks Sort
--@ answer On {major} the query needs no Sort, and its estimated cost is {ordered.cost}.
--@ when major < 17
--@ shows Sort
--@ answer On {major} the query sorts the CTE's rows again, and its estimated cost is {ordered.cost}.
WITH c AS MATERIALIZED (SELECT id FROM t ORDER BY id) SELECT * FROM c ORDER BY id;

-- Another order still takes a sort.
--@ measure control
--@ shows Sort
--@ answer The opposite order takes a Sort, and costs {control.cost}.
WITH c AS MATERIALIZED (SELECT id FROM t ORDER BY id) SELECT * FROM c ORDER BY id DESC;
