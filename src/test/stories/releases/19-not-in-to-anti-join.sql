--@ claim From 19, NOT IN on NOT NULL columns becomes an anti join.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure others
--@ when major >= 19
--@ shows Anti Join
--@ answer On {major}, NOT IN becomes an anti join, at an estimated cost of {others.cost}.
--@ when major < 19
--@ shows hashed SubPlan
--@ answer On {major}, NOT IN stays a hashed SubPlan, at an estimated cost of {others.cost}.
SELECT * FROM t x WHERE x.id NOT IN (SELECT b FROM t);

-- One NULL in the list would leave no row at all, which no join does.
ALTER TABLE t ALTER b DROP NOT NULL;
--@ measure control
--@ shows hashed SubPlan
--@ same-rows others control
--@ answer Once the column may be NULL it is a hashed SubPlan, and costs {control.cost}.
SELECT * FROM t x WHERE x.id NOT IN (SELECT b FROM t);
