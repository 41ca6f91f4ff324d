package example;

import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import java.nio.file.Path;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The audit needs none of this. It only gives the example a database. */
@Configuration
class Postgres {
  @Bean
  PostgresServer server() {
    return ServerSpec.fromSettings("18").start();
  }

  @Bean
  HikariDataSource dataSource(PostgresServer server) {
    Dataset shop = Dataset.scripts(Path.of("src/test/resources/shop.sql"));
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(server.createDatabase(shop).dataSource());
    return pool;
  }
}
