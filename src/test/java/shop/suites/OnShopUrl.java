package shop.suites;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import shop.app.Shop;

/** A user's tests outside Spring. They run in a JVM of their own, which is given the URL. */
abstract class OnShopUrl {
  Connection connection;
  Shop shop;

  static String url() {
    return System.getenv("SHOP_URL").replace("jdbc:", "jdbc:planfacts:");
  }

  static Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  @BeforeEach
  void open() throws SQLException {
    connection = connect();
    shop = new Shop(connection);
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
