--@ claim From 18, EXISTS can hash the small side.
--@ on 17 18
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
CREATE TABLE s AS SELECT g AS id, 'n' || g AS name FROM generate_series(1, 100) g;
VACUUM ANALYZE;

--@ measure found
--@ when major >= 18
--@ shows Hash Right Semi Join
--@ answer On {major} a Hash Right Semi Join hashes the small table, at an estimated cost of {found.cost}.
--@ when major < 18
--@ shows Hash Semi Join
--@ answer On {major} a Hash Semi Join hashes the large table, at an estimated cost of {found.cost}.
SELECT * FROM s WHERE EXISTS (SELECT FROM t WHERE t.id + 0 = s.id);

-- Here the small side is the subquery, which every version hashes.
--@ measure control
--@ lacks Right Semi Join
--@ answer With the small table in the subquery, no right semi join is needed, and the plan costs {control.cost}.
SELECT * FROM t WHERE EXISTS (SELECT FROM s WHERE t.id + 0 = s.id);
