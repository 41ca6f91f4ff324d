package example;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Guards what JDBC code runs, without a copy of its SQL. The cases run in parallel. */
@PlanTest(dataset = InvoicesTest.Invoices.class)
class InvoicesTest {
  static class Invoices implements Dataset {
    @Override
    public void seed(DataSource database) throws SQLException {
      try (Connection connection = database.getConnection();
          Statement ddl = connection.createStatement()) {
        ddl.execute(
            "CREATE TABLE invoices AS SELECT g AS id, false AS paid FROM generate_series(1, 50000) g");
        ddl.execute("CREATE INDEX by_id ON invoices (id)");
        ddl.execute("ANALYZE invoices");
      }
    }
  }

  /** Stands for the application's code. */
  static void pay(DataSource source, int invoice) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement update =
            connection.prepareStatement("UPDATE invoices SET paid = true WHERE id = ?")) {
      update.setInt(1, invoice);
      update.executeUpdate();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void payingIsOneIndexedUpdate(int invoice, CapturingDataSource source) {
    Capture capture = source.capture(() -> pay(source, invoice));

    assertThat(capture).hasStatements(1).looksUpByIndex("invoices").matchesBaseline("pay");
  }
}
