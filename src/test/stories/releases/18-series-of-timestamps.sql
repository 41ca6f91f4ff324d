--@ claim From 18, the planner knows how many rows a series of timestamps has.
--@ source PostgreSQL Global Development Group, "PostgreSQL 18 Release Notes"
--@ on 17 18

--@ measure days
--@ when major >= 18
--@ expect days.estimated_rows = days.rows
--@ when major < 18
--@ expect days.estimated_rows = 1000
SELECT * FROM generate_series(timestamp '2024-01-01', '2024-01-31', '1 day');

-- With a bound that it cannot see, it still guesses.
--@ measure control
--@ expect control.estimated_rows = 1000
--@ same-rows days control
--@ answer On {major} the planner expects {days.estimated_rows} rows of a series that has {days.rows}. With a bound that it cannot see, it expects {control.estimated_rows}.
SELECT * FROM generate_series(timestamp '2024-01-01', (SELECT timestamp '2024-01-31'), '1 day');
