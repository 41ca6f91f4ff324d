package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URL;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import shop.app.Shop;

/** Data sources as teams really set them up. Each suite searches a table of its own by email. */
final class Beans {
  private static final String URL = System.getenv("SHOP_URL");

  private Beans() {}

  private static int search(DataSource source, String table) throws SQLException {
    Connection connection = DataSourceUtils.getConnection(source);
    try {
      return new Shop(connection).rows("SELECT * FROM " + table + " WHERE email = ?", "a");
    } finally {
      DataSourceUtils.releaseConnection(connection, source);
    }
  }

  private static DataSource inSchema(String schema) {
    return new DriverManagerDataSource(URL + "&currentSchema=" + schema);
  }

  /** The password is no part of the URL, as in most applications. */
  private static <T extends HikariDataSource> T ofOne(T pool) {
    pool.setJdbcUrl(StringUtils.substringBefore(URL, "&password="));
    pool.setPassword(StringUtils.substringAfter(URL, "&password="));
    pool.setMaximumPoolSize(1);
    pool.setConnectionTimeout(1_000);
    return pool;
  }

  @SpringJUnitConfig
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class OneOpenTransaction {
    @Autowired SingleConnectionDataSource source;

    @Configuration
    static class Sources {
      @Bean
      SingleConnectionDataSource source() {
        SingleConnectionDataSource source = new SingleConnectionDataSource(URL, true);
        source.setAutoCommit(false);
        return source;
      }
    }

    @Test
    void deletes() throws SQLException {
      assertThat(new Shop(source.getConnection()).rows("DELETE FROM orders WHERE id > ?", 0))
          .isEqualTo(10);
      assertThat(search(source, "in_a_transaction")).isZero();
    }

    @AfterAll
    void rollBack() throws SQLException {
      source.getConnection().rollback();
    }
  }

  @SpringJUnitConfig
  static class OneConnection {
    @Autowired SingleConnectionDataSource source;

    @Configuration
    static class Sources {
      @Bean
      SingleConnectionDataSource source() {
        return new SingleConnectionDataSource(URL, false);
      }
    }

    @RepeatedTest(2)
    void staysOpen() throws SQLException {
      assertThat(search(source, "on_one_connection")).isZero();
      assertThat(source.getConnection()).isSameAs(source.getConnection());
    }
  }

  @SpringJUnitConfig
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class PoolOfOne {
    @Autowired CountingPool pool;

    static class CountingPool extends HikariDataSource {
      private int loans;

      @Override
      public Connection getConnection() throws SQLException {
        loans++;
        return super.getConnection();
      }

      public int loans() {
        return loans;
      }
    }

    @Configuration
    static class Sources {
      @Bean
      CountingPool pool() {
        return ofOne(new CountingPool());
      }

      @Bean
      DataSourceTransactionManager transactions(DataSource pool) {
        return new DataSourceTransactionManager(pool);
      }
    }

    @TestFactory
    @Transactional
    DynamicTest holdsTheConnection() {
      return DynamicTest.dynamicTest(
          "search", () -> assertThat(search(pool, "in_a_factory")).isZero());
    }

    @AfterAll
    void onlyTheTestHasAskedThePool() {
      assertThat(pool.loans()).isOne();
    }
  }

  static class Tenants extends AbstractRoutingDataSource {
    final Map<Object, Object> targets = new HashMap<>();
    String current = "";

    Tenants() {
      setTargetDataSources(targets);
      setDefaultTargetDataSource(inSchema("public"));
    }

    void add(String tenant) {
      targets.put(tenant, inSchema(tenant));
      afterPropertiesSet();
    }

    @Override
    protected Object determineCurrentLookupKey() {
      return current;
    }
  }

  @SpringJUnitConfig
  static class NewTenants {
    @Autowired Tenants tenants;

    @Configuration
    static class Sources {
      @Bean
      Tenants tenants() {
        return new Tenants();
      }
    }

    @Test
    void eachReachesItsOwnSchema() throws SQLException {
      tenants.add("added");
      tenants.current = "added";
      assertThat(search(tenants, "members")).isZero();
      assertThat(tenants.targets).containsOnlyKeys("added");

      tenants.setTargetDataSources(Map.of("replaced", inSchema("replaced")));
      tenants.afterPropertiesSet();
      tenants.current = "replaced";
      assertThat(search(tenants, "members")).isZero();
      tenants.current = "";
    }
  }

  @SpringJUnitConfig
  static class FinalRouter {
    @Autowired Closed tenants;

    static final class Closed extends Tenants {}

    @Configuration
    static class Sources {
      @Bean
      Closed closedRouter() {
        return new Closed();
      }
    }

    @Test
    void keepsItsClass() throws SQLException {
      assertThat(search(tenants, "behind_a_final_class")).isZero();
      tenants.add("added");
      tenants.current = "added";
      assertThat(search(tenants, "members")).isZero();
    }
  }

  @SpringJUnitConfig
  static class OwnMethods {
    @Autowired Handy source;

    static class Handy extends DriverManagerDataSource {
      Handy() {
        super(URL);
      }

      JdbcTemplate template() {
        return new JdbcTemplate(this);
      }

      Connection readOnly() throws SQLException {
        Connection connection = getConnection();
        connection.setReadOnly(true);
        return connection;
      }
    }

    @Configuration
    static class Sources {
      @Bean
      Handy handy() {
        return new Handy();
      }
    }

    @Test
    void joinTheBeansTransactionAndAreRecorded() throws SQLException {
      new TransactionTemplate(new DataSourceTransactionManager(source))
          .executeWithoutResult(
              transaction -> {
                source.template().update("INSERT INTO on_one_connection VALUES ('b')");
                transaction.setRollbackOnly();
              });
      assertThat(source.template().queryForList("TABLE on_one_connection")).isEmpty();
      try (Connection connection = source.readOnly()) {
        assertThat(new Shop(connection).rows("SELECT * FROM by_own_method WHERE email = 'a'"))
            .isZero();
      }
    }
  }

  @SpringJUnitConfig
  static class Replica {
    @Autowired LazyConnectionDataSourceProxy lazy;

    @Configuration
    static class Sources {
      @Bean
      LazyConnectionDataSourceProxy lazy() {
        LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(inSchema("public"));
        lazy.setReadOnlyDataSource(inSchema("replica"));
        return lazy;
      }
    }

    @Test
    void servesReads() throws SQLException {
      try (Connection connection = lazy.getConnection()) {
        connection.setReadOnly(true);
        assertThat(connection).isInstanceOf(ConnectionProxy.class);
        assertThat(new Shop(connection).rows("SELECT * FROM members WHERE email = ?", "a"))
            .isZero();
      }
    }
  }

  @SpringJUnitConfig
  static class OtherSources {
    @Autowired Map<String, DataSource> sources;

    @Configuration
    static class Sources {
      /** As Testcontainers' driver does, this one hands out connections of PostgreSQL's own. */
      @Bean
      DataSource pgvector() {
        Driver driver =
            new org.postgresql.Driver() {
              @Override
              public Connection connect(String url, Properties info) throws SQLException {
                return super.connect(URL, info);
              }
            };
        return new org.springframework.jdbc.datasource.SimpleDriverDataSource(
            driver, "jdbc:tc:pgvector:pg18:///shop");
      }

      @Bean
      DataSource secretive() {
        return new AbstractDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return getConnection(null, StringUtils.substringAfter(URL, "&password="));
          }

          @Override
          public Connection getConnection(String user, String password) throws SQLException {
            return DriverManager.getConnection(
                StringUtils.substringBefore(URL, "&password="), user, password);
          }
        };
      }

      @Bean
      DataSource initialized() {
        HikariDataSource pool = ofOne(new HikariDataSource());
        pool.setConnectionInitSql("SET search_path = initialized");
        return pool;
      }

      @Bean
      DataSource delegating() {
        return new DelegatingDataSource(inSchema("public")) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            connection.setSchema("delegated");
            return connection;
          }
        };
      }
    }

    @Test
    void areRecorded() throws SQLException {
      assertThat(search(sources.get("pgvector"), "in_a_container")).isZero();
      assertThat(search(sources.get("secretive"), "without_a_password")).isZero();
      assertThat(search(sources.get("initialized"), "members")).isZero();
      assertThat(search(sources.get("delegating"), "members")).isZero();
    }
  }
}
