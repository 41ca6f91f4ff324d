--@ claim From 16, NOT EXISTS can hash the small side.
--@ on 15 16
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;

--@ measure missing
--@ when major >= 16
--@ shows Hash Right Anti Join
--@ answer On {major} a Hash Right Anti Join hashes the small table, at an estimated cost of {missing.cost}.
--@ when major < 16
--@ shows Hash Anti Join
--@ answer On {major} a Hash Anti Join hashes the large table, at an estimated cost of {missing.cost}.
SELECT * FROM s WHERE NOT EXISTS (SELECT FROM t WHERE t.b = s.id);

-- Here the small side is the subquery, which every version hashes.
--@ measure control
--@ shows Hash Anti Join
--@ answer With the small table in the subquery, a plain Hash Anti Join hashes that, and costs {control.cost}.
SELECT * FROM t WHERE NOT EXISTS (SELECT FROM s WHERE t.b = s.id);
