--@ measure one
--@ expcet one.rows = 1
SELECT 1;
