--@ claim A customer's orders come from the index.
CREATE TABLE orders AS SELECT g AS customer FROM generate_series(1, 50000) g;
CREATE INDEX by_customer ON orders (customer);
ANALYZE orders;

--@ measure lookup
--@ lacks Seq Scan on orders
SELECT * FROM orders WHERE customer = 42;

--@ measure control
--@ shows Seq Scan on orders
SELECT * FROM orders WHERE customer + 0 = 42;
