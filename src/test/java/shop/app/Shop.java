package shop.app;

import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;

/** An application for the audit of a suite. A comment marks each line that a test looks for. */
public final class Shop {
  private final Connection connection;

  public Shop(Connection connection) {
    this.connection = connection;
  }

  public int byEmail(String email) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT c.id FROM customers c WHERE c.email = ?")) {
      query.setString(1, email);
      return count(query.executeQuery()); // byEmail
    }
  }

  public int byEmails(List<String> emails) throws SQLException {
    try (Statement query = connection.createStatement()) {
      String list = String.join("', '", emails);
      return count(query.executeQuery("SELECT * FROM customers WHERE email IN ('" + list + "')"));
    }
  }

  public int customer(int id) {
    return rows("SELECT * FROM customers WHERE id = ?", id); // customer
  }

  public int customersInALoop(int last) {
    int found = 0;
    for (int id = 1; id <= last; id++) {
      found += customer(id); // loop
    }
    return found;
  }

  public int ordersInAStream(List<Integer> ids) {
    return ids.stream().mapToInt(id -> rows("SELECT * FROM orders WHERE id = ?", id)).sum();
  }

  /** Each turn of these loops is a page, a batch or a poll. */
  public void loopsThatAreFine() {
    for (int turn = 0; turn < 5; turn++) {
      rows("SELECT * FROM orders WHERE id > ? ORDER BY id LIMIT 2", 2 * turn);
      rows("SELECT * FROM orders WHERE id IN (?, ?)", turn, turn + 10);
      rows("SELECT note FROM orders WHERE id = ?", 1);
    }
  }

  public int walk(int id) {
    return id > 5 ? 0 : rows("SELECT email FROM customers WHERE id = ?", id) + walk(id + 1);
  }

  public int withAConstantList(List<Integer> ids) {
    return ids.stream()
        .mapToInt(id -> rows("SELECT * FROM orders WHERE id = ? AND note IN (?, ?)", id, "a", "b"))
        .sum();
  }

  public int inBatchesOfOneNote(List<Integer> ids) {
    return ids.stream()
        .mapToInt(
            id -> rows("SELECT * FROM orders WHERE note = ? AND id IN (?, ?)", "a", id, id + 10))
        .sum();
  }

  public int inParallel() {
    return IntStream.range(0, 40)
        .parallel()
        .map(id -> rows("SELECT name FROM customers WHERE id = ?", id))
        .sum();
  }

  // spotless:off
  public void oneLine() { for (int id = 1; id < 5; id++) { customer(id); } } // oneLine
  public void anotherLine() { for (int id = 1; id < 5; id++) { customer(id); } } // anotherLine
  private int besideALoop(int id) { int found = rows("SELECT id FROM orders WHERE id = ?", id); while (found > 1) { found--; } return found; }
  // spotless:on

  public void overAHelperWithALoop() {
    for (int id = 1; id < 6; id++) {
      besideALoop(id);
    }
  }

  public int byStream(String name) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT 1 FROM customers WHERE name = ?")) {
      query.setCharacterStream(1, new StringReader(name));
      return count(query.executeQuery());
    }
  }

  /** As MyBatis does, it frees the array as soon as it is bound. */
  public int byFreedArray(String table) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT id FROM " + table + " WHERE email = ANY (?)")) {
      Array emails = connection.createArrayOf("text", new String[] {"a", "b"});
      query.setArray(1, emails);
      emails.free();
      return count(query.executeQuery());
    }
  }

  public long export(String copy) throws SQLException, IOException {
    return connection.unwrap(PGConnection.class).getCopyAPI().copyOut(copy, Writer.nullWriter());
  }

  public Shop unwrapped(Class<? extends Connection> type) throws SQLException {
    return new Shop(connection.unwrap(type));
  }

  public Shop ofAResult() throws SQLException {
    try (Statement query = connection.createStatement()) {
      return new Shop(query.executeQuery("SELECT 1").getStatement().getConnection());
    }
  }

  public void batch(String sql, String... binds) throws SQLException {
    try (PreparedStatement change = connection.prepareStatement(sql)) {
      for (String bind : binds) {
        change.setString(1, bind);
        change.addBatch();
      }
      change.executeBatch();
    }
  }

  public int rows(String sql, Object... binds) {
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      for (int index = 0; index < binds.length; index++) {
        query.setObject(index + 1, binds[index]);
      }
      return query.execute() ? count(query.getResultSet()) : query.getUpdateCount();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static int count(ResultSet rows) throws SQLException {
    int count = 0;
    while (rows.next()) {
      count++;
    }
    return count;
  }
}
