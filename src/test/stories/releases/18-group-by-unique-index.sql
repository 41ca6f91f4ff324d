--@ claim From 18, GROUP BY drops the columns that a unique index makes redundant.
--@ source PostgreSQL Global Development Group, "PostgreSQL 18 Release Notes"
--@ on 17 18
CREATE TABLE t (id int NOT NULL, b int);
INSERT INTO t SELECT g, g / 10 FROM generate_series(1, 30000) g;
CREATE UNIQUE INDEX t_id ON t (id);
VACUUM ANALYZE;

--@ measure grouped
--@ when major >= 18
--@ shows Group Key: id
--@ lacks Group Key: id, b
--@ answer On {major} the plan groups by id alone, at an estimated cost of {grouped.cost}.
--@ when major < 18
--@ shows Group Key: id, b
--@ answer On {major} the plan groups by both id and b, at an estimated cost of {grouped.cost}.
SELECT id, b, count(*) FROM t GROUP BY id, b;

-- A unique index allows many NULLs, which b may still tell apart.
ALTER TABLE t ALTER id DROP NOT NULL;
--@ measure control
--@ shows Group Key: id, b
--@ answer Once id may be NULL it groups by both, and costs {control.cost}.
SELECT id, b, count(*) FROM t GROUP BY id, b;
