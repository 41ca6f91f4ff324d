--@ claim From 19, an aggregate can be computed partly below a join.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;

--@ measure summed
--@ when major >= 19
--@ shows Partial HashAggregate
--@ answer On {major} the plan has a partial aggregate, and its estimated cost is {summed.cost}.
--@ when major < 19
--@ lacks Partial
--@ answer On {major} the sum is computed in one step after the join, at an estimated cost of {summed.cost}.
SELECT s.name, sum(t.b) FROM t JOIN s ON s.id = t.a GROUP BY s.name;

-- A sum of distinct values cannot be computed in parts.
--@ measure control
--@ lacks Partial
--@ answer A sum of distinct values is computed in one step, and costs {control.cost}.
SELECT s.name, sum(DISTINCT t.b) FROM t JOIN s ON s.id = t.a GROUP BY s.name;
