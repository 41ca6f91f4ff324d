--@ on 17 18
--@ measure one
--@ expect one.rows = 1
SELECT 1;
