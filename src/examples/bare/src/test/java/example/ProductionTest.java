package example;

import io.github.planfacts.guard.Guard;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

@PlanTest(dataset = ProductionTest.Production.class)
class ProductionTest {
  static class Production implements Dataset {
    @Override
    public void seed(DataSource database) throws SQLException {
      Dataset.fromStatistics(Path.of("src/test/resources/production.sql")).seed(database);
    }
  }

  @Test
  void aCustomersOrdersComeFromTheIndexAndWillGoOnDoingSo(PgSession db) {
    Sql lookup = Sql.of("SELECT * FROM orders WHERE customer = ?", 42);

    Guard.of(db, lookup, plan -> plan.looksUpByIndex("orders")).holds().survivesGrowth(100);
  }
}
