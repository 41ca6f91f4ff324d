package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.support.ShopRuns;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.PGobject;
import shop.app.Shop;

/** Suites that search by email, and then make it hard to judge that. */
final class Obstacles {
  private Obstacles() {}

  static class BesideAnInsert extends OnShopUrl {
    @Test
    void searches() throws SQLException {
      assertThat(shop.rows("INSERT INTO orders VALUES (?, ?)", 11, "a")).isOne();
      assertThat(shop.byEmail("c1@example.org")).isOne();
    }
  }

  static class OnlyByKey extends OnShopUrl {
    @Test
    void looksUp() {
      assertThat(shop.customer(1)).isOne();
    }
  }

  /** The lock is held past the end of its test, up to that of the class. */
  static class OpenTruncate extends OnShopUrl {
    private static Connection held;

    @Test
    void searches() throws SQLException {
      assertThat(shop.customer(1)).isOne();
      held = connect();
      held.setAutoCommit(false);
      held.createStatement().execute("TRUNCATE customers");
      assertThat(new Shop(held).byEmail("c1@example.org")).isZero();
    }

    @AfterAll
    static void rollBack() throws SQLException {
      held.rollback();
    }
  }

  static class LostDatabase extends OnShopUrl {
    @Test
    void isDropped() throws SQLException {
      assertThat(shop.customer(1)).isOne();
      String name = "lost_" + ProcessHandle.current().pid();
      execute("CREATE DATABASE " + name);
      searchIn(url().replaceFirst("/\\w+\\?", "/" + name + "?"));
      try (Connection unseen = DriverManager.getConnection(System.getenv("SHOP_URL"))) {
        unseen.createStatement().execute("DROP DATABASE " + name + " WITH (FORCE)");
      }
    }
  }

  static class LostServer extends OnShopUrl {
    @Test
    void isStopped() throws SQLException {
      assertThat(shop.customer(1)).isOne();
      try (PostgresServer server = ServerSpec.embedded("18").with("fsync", "off").start()) {
        PGSimpleDataSource source =
            (PGSimpleDataSource) server.createDatabase(Dataset.empty()).dataSource();
        searchIn(ShopRuns.urlOf(source).replace("jdbc:", "jdbc:planfacts:"));
      }
    }
  }

  /** The connection is left open, so nothing tells the audit that its time is short. */
  private static void searchIn(String url) throws SQLException {
    Connection other = DriverManager.getConnection(url);
    other.createStatement().execute("CREATE TABLE customers (id int, email text)");
    assertThat(new Shop(other).byEmail("a")).isZero();
  }

  static class BrokenLibrary extends OnShopUrl {
    private static volatile boolean isBroken;

    @Test
    void searches() throws SQLException {
      PGobject email =
          new PGobject() {
            private static final long serialVersionUID = 1L;

            @Override
            public String getValue() {
              if (isBroken) {
                throw new NoSuchMethodError("a.Library.method()");
              }
              return "a";
            }
          };
      email.setType("text");
      assertThat(shop.rows("SELECT * FROM customers WHERE email = ?", email)).isZero();
      isBroken = true;
    }
  }

  static class InAContainer {
    @Test
    void searches() throws SQLException {
      try (Connection connection = DriverManager.getConnection(System.getProperty("shop.url"))) {
        connection.createStatement().execute("CREATE TABLE customers (id int, email text)");
        assertThat(new Shop(connection).byEmail("a")).isZero();
      }
    }
  }
}
