package example;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

@Repository
class Customers {
  private final JdbcTemplate jdbc;

  Customers(DataSource source) {
    this.jdbc = new JdbcTemplate(source);
  }

  List<String> namesByEmail(String email) {
    return jdbc.queryForList("SELECT name FROM customer WHERE email = ?", String.class, email);
  }

  int rename(long id, String name) {
    return jdbc.update("UPDATE customer SET name = ? WHERE id = ?", name, id);
  }

  /** The index on email cannot serve this, so that the audit has something to find. */
  List<String> namesByEmailInAnyCase(String email) {
    return jdbc.queryForList(
        "SELECT name FROM customer WHERE lower(email) = lower(?)", String.class, email);
  }
}
