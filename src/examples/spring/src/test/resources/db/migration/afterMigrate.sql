-- Flyway runs this in tests alone. An index pays only on a table of some size.
INSERT INTO customers SELECT g, 'customer ' || g FROM generate_series(1, 5000) g;
INSERT INTO orders SELECT g, g % 5000 + 1 FROM generate_series(1, 50000) g;
ANALYZE customers, orders;
