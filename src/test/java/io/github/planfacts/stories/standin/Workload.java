package io.github.planfacts.stories.standin;

import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.stream.Stream;

/** What the shop's application and its analysts ask. Each line is a name and a statement. */
final class Workload {
  private static final String LINES =
      """
      customer by key: SELECT * FROM customers WHERE id = 42
      customer by address: SELECT * FROM customers WHERE lower(email) = 'user7@example.test'
      address without its index: SELECT * FROM customers WHERE email = 'User7@Example.test'
      name by prefix: SELECT * FROM customers WHERE name LIKE 'abc%'
      name by infix: SELECT * FROM customers WHERE name LIKE '%abc%'
      gold customers: SELECT * FROM customers WHERE tier = 'gold'
      large country: SELECT * FROM customers WHERE country = 1
      small country: SELECT * FROM customers WHERE country = 40
      town without its country: SELECT id FROM customers WHERE town = 395
      town and country: SELECT * FROM customers WHERE country = 21 AND town = 205
      customers by town: SELECT country, town, count(*) FROM customers GROUP BY 1, 2
      either key: SELECT * FROM customers WHERE id = 5 OR name = 'x'
      product by sku: SELECT * FROM products WHERE sku = 'sku-1'
      cheapest of a category: SELECT * FROM products WHERE category = 3 ORDER BY price LIMIT 10
      rare tag: SELECT * FROM products WHERE tags @> '{u17}'
      common tag: SELECT * FROM products WHERE tags @> '{t1}'
      brand: SELECT * FROM products WHERE details @> '{"brand": 5}'
      tag and category: SELECT * FROM products WHERE tags @> '{t1}' AND category = 3
      order by key: SELECT * FROM orders WHERE id = 1000
      orders by list: SELECT * FROM orders WHERE id IN (1, 500, 9000, 20000)
      order by token: SELECT * FROM orders WHERE token = '00000000-0000-0000-0000-000000000001'
      orders of a quiet customer: SELECT * FROM orders WHERE customer = 4000
      orders of the busiest: SELECT * FROM orders WHERE customer = 1
      orders of the busy half: SELECT * FROM orders WHERE customer < 4000
      sum from the covering index: SELECT sum(total) FROM orders WHERE customer BETWEEN 100 AND 300
      open orders: SELECT * FROM orders WHERE status = 'open' ORDER BY placed
      returned orders: SELECT * FROM orders WHERE status = 'returned'
      a day by expression: SELECT * FROM orders WHERE placed::date = '2025-03-03'
      a week: SELECT * FROM orders WHERE placed BETWEEN '2025-03-01' AND '2025-03-08'
      most of a year: SELECT * FROM orders WHERE placed > '2025-02-01'
      the last hours: SELECT * FROM orders WHERE placed > '2025-12-31 18:00'
      newest orders: SELECT * FROM orders ORDER BY placed DESC LIMIT 20
      newest of the busiest: SELECT * FROM orders WHERE customer = 1 ORDER BY id DESC LIMIT 5
      newest of a quiet customer: SELECT * FROM orders WHERE customer = 4000 ORDER BY id DESC LIMIT 5
      a deep page: SELECT * FROM orders ORDER BY id LIMIT 20 OFFSET 20000
      largest orders: SELECT * FROM orders ORDER BY total DESC LIMIT 10
      first and last: SELECT min(placed), max(placed) FROM orders
      all orders counted: SELECT count(*) FROM orders
      customers who ordered: SELECT DISTINCT customer FROM orders
      orders by status: SELECT status, count(*) FROM orders GROUP BY 1
      revenue by month: SELECT date_trunc('month', placed), sum(total) FROM orders GROUP BY 1 ORDER BY 1
      ranked in a customer: SELECT id, rank() OVER (PARTITION BY customer ORDER BY total) FROM orders WHERE customer < 50
      items of an order: SELECT * FROM items WHERE order_id = 77
      items of a best seller: SELECT * FROM items WHERE product = 1
      items of a slow seller: SELECT * FROM items WHERE product = 900
      sales by product: SELECT product, sum(quantity) FROM items GROUP BY 1
      order with customer: SELECT * FROM orders o JOIN customers c ON c.id = o.customer WHERE o.id = 5
      open orders with customers: SELECT * FROM orders o JOIN customers c ON c.id = o.customer WHERE status = 'open'
      a day with customers: SELECT * FROM orders o JOIN customers c ON c.id = o.customer WHERE placed::date = '2025-03-03'
      three days with customers: SELECT * FROM orders o JOIN customers c ON c.id = o.customer WHERE placed BETWEEN '2025-03-01' AND '2025-03-04'
      a week with items: SELECT * FROM orders o JOIN items i ON i.order_id = o.id WHERE placed BETWEEN '2025-03-01' AND '2025-03-08'
      returns with items: SELECT * FROM orders o JOIN items i ON i.order_id = o.id WHERE status = 'returned'
      every order with items: SELECT o.id, sum(quantity) FROM orders o JOIN items i ON i.order_id = o.id GROUP BY 1
      an invoice: SELECT * FROM orders o JOIN items i ON i.order_id = o.id JOIN products p ON p.id = i.product WHERE o.id = 9
      orders of gold customers: SELECT o.* FROM customers c JOIN orders o ON o.customer = c.id WHERE tier = 'gold'
      revenue by country: SELECT n.name, sum(total) FROM orders o JOIN customers c ON c.id = o.customer JOIN countries n ON n.id = c.country GROUP BY 1
      five tables: SELECT n.name, sum(quantity * price) FROM countries n JOIN customers c ON c.country = n.id JOIN orders o ON o.customer = c.id JOIN items i ON i.order_id = o.id JOIN products p ON p.id = i.product WHERE category = 3 AND n.id = 40 GROUP BY 1
      orders of a town: SELECT o.* FROM customers c JOIN orders o ON o.customer = c.id WHERE country = 1 AND town = 0
      never ordered: SELECT id FROM customers c WHERE NOT EXISTS (SELECT FROM orders o WHERE o.customer = c.id)
      gold and never ordered: SELECT id FROM customers c WHERE tier = 'gold' AND NOT EXISTS (SELECT FROM orders o WHERE o.customer = c.id)
      never sold: SELECT id FROM products p WHERE NOT EXISTS (SELECT FROM items i WHERE i.product = p.id)
      with an open order: SELECT * FROM customers WHERE id IN (SELECT customer FROM orders WHERE status = 'open')
      referrers: SELECT * FROM customers c LEFT JOIN customers r ON r.id = c.referrer WHERE c.country = 40
      latest order of each: SELECT * FROM customers c, LATERAL (SELECT * FROM orders o WHERE o.customer = c.id ORDER BY placed DESC LIMIT 1) o WHERE tier = 'gold'
      counted in a subquery: SELECT id, (SELECT count(*) FROM orders o WHERE o.customer = c.id) FROM customers c WHERE country = 39
      chain of referrers: WITH RECURSIVE up AS (SELECT id, referrer FROM customers WHERE id = 10 UNION SELECT c.id, c.referrer FROM customers c JOIN up ON c.id = up.referrer) SELECT * FROM up
      two kinds of customer: SELECT id FROM customers WHERE tier = 'gold' UNION SELECT customer FROM orders WHERE status = 'open'
      visits of a customer: SELECT * FROM visits WHERE customer = 7
      visits of an hour: SELECT * FROM visits WHERE at BETWEEN '2025-05-05 10:00' AND '2025-05-05 11:00'
      visits of a month: SELECT count(*) FROM visits WHERE at >= '2025-02-01' AND at < '2025-03-01'
      visits of the empty month: SELECT * FROM visits WHERE at >= '2025-07-01' AND customer = 7
      visits by page: SELECT page, avg(millis) FROM visits GROUP BY 1
      visits of gold customers: SELECT v.* FROM visits v JOIN customers c ON c.id = v.customer WHERE tier = 'gold' AND at >= '2025-05-01'
      top spenders: SELECT * FROM spending s JOIN customers c ON c.id = s.customer ORDER BY total DESC LIMIT 10
      closing old orders: UPDATE orders SET status = 'done' WHERE status = 'open' AND placed < '2025-02-01'
      deleting a customer's items: DELETE FROM items USING orders o WHERE o.id = order_id AND customer = 4000
      """;

  private static final List<Sql> PREPARED =
      List.of(
          Sql.of("SELECT * FROM orders WHERE status = ?", "open").named("generic status"),
          Sql.of("SELECT * FROM orders WHERE customer = ?", 1).named("generic customer"),
          Sql.of("SELECT * FROM items WHERE product = ? LIMIT ?", 1, 10).named("generic page"),
          Sql.of("SELECT * FROM visits WHERE customer = ?", 7).named("generic partitions"));

  static final List<Sql> STATEMENTS =
      Stream.concat(
              LINES
                  .lines()
                  .map(line -> line.split(": ", 2))
                  .map(parts -> Sql.of(parts[1]).named(parts[0])),
              PREPARED.stream().map(Sql::withGenericPlan))
          .toList();

  private Workload() {}
}
