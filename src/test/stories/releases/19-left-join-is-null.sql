--@ claim From 19, a left join with IS NULL on any NOT NULL column becomes an anti join.
--@ on 18 19
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;

--@ measure missing
--@ when major >= 19
--@ shows Anti Join
--@ answer On {major} the left join becomes an anti join, and {missing.rows_removed} rows are removed by a filter.
--@ when major < 19
--@ lacks Anti Join
--@ answer On {major} the left join stays, and {missing.rows_removed} rows are removed by a filter.
SELECT s.* FROM s LEFT JOIN t ON t.b = s.id WHERE t.a IS NULL;

-- If the column may be NULL, so may it be in a row that has a partner.
ALTER TABLE t ALTER a DROP NOT NULL;
--@ measure control
--@ lacks Anti Join
--@ answer Once the column may be NULL the left join stays, and the filter removes {control.rows_removed}.
SELECT s.* FROM s LEFT JOIN t ON t.b = s.id WHERE t.a IS NULL;
