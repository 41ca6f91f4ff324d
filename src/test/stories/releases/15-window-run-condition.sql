--@ claim From 15, a filter on row_number() stops the window early.
--@ on 14 15
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL);
INSERT INTO t SELECT g, g % 10, g / 10 FROM generate_series(1, 30000) g;
VACUUM ANALYZE;

--@ measure top_ten
--@ when major >= 15
--@ shows Run Condition
--@ expect top_ten.buffers < 10
--@ answer On {major} the window stops early, after {top_ten.buffers} buffers.
--@ when major < 15
--@ lacks Run Condition
--@ expect top_ten.buffers > 80
--@ answer On {major} the window runs to its end, and takes {top_ten.buffers} buffers.
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM t) w WHERE n <= 10;

-- The planner cannot see that a sum only rises.
--@ measure control
--@ lacks Run Condition
--@ expect control.buffers > 80
--@ same-rows top_ten control
--@ answer The control, whose filter cannot stop it, takes {control.buffers}.
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM t) w WHERE n + 0 <= 10;
