--@ claim One row is two.
--@ measure one
--@ expect one.rows = 2
SELECT 1;
