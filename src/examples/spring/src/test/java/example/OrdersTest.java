package example;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;

@SpringBootTest
class OrdersTest {
  @Autowired Orders orders;
  @Autowired CapturingDataSource source;

  /** With a database of your own, keep only the last line, around your own pool. */
  @TestConfiguration
  static class Postgres {
    @Bean
    PostgresServer server() {
      return ServerSpec.fromSettings("18").start();
    }

    @Bean
    CapturingDataSource dataSource(PostgresServer server) {
      HikariDataSource pool = new HikariDataSource();
      pool.setDataSource(server.createDatabase(Dataset.empty()).dataSource());
      return CapturingDataSource.wrap(pool);
    }
  }

  @Test
  void aCustomersOrdersComeFromTheIndex() {
    Capture capture = source.capture(() -> orders.findByCustomerId(42));

    assertThat(capture).looksUpByIndex("orders");
    try (PgSession db = PgSession.open(source)) {
      Guard.of(db, capture.statements().get(0), plan -> plan.looksUpByIndex("orders"))
          .holds()
          .failsWithout("orders_customer");
    }
  }

  @Test
  void aPageOfOrdersIsOneQuery() {
    assertThat(source.capture(() -> orders.findByIdBetween(1, 20))).hasStatements(1);
  }
}
