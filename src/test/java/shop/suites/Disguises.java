package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class Disguises extends OnShopUrl {
  @Test
  void loops() {
    assertThat(shop.walk(1)).isEqualTo(5);
    assertThat(shop.withAConstantList(List.of(1, 2, 3))).isZero();
    assertThat(shop.inBatchesOfOneNote(List.of(1, 2, 3, 4))).isZero();
    assertThat(shop.inParallel()).isEqualTo(10);
    shop.oneLine();
    shop.anotherLine();
    shop.overAHelperWithALoop();
  }

  @Test
  void aLoopOfTheTestOnOneLine() {
    // spotless:off
    for (int id = 1; id < 5; id++) { assertThat(shop.rows("SELECT note FROM orders WHERE id = ?", id)).isOne(); }
    // spotless:on
  }

  @Test
  void binds() throws SQLException {
    assertThat(shop.rows("SELECT * FROM orders WHERE note LIKE ?", "%o%")).isEqualTo(10);
    assertThat(
            shop.rows(
                "SELECT * FROM customers WHERE upper(name) LIKE upper('%' || ? || '%')", "am"))
        .isEqualTo(10);
    assertThat(shop.byStream("Name 1")).isOne();
  }

  /** Each time, the value that an index serves comes first. */
  @Test
  void values() throws SQLException {
    connection
        .createStatement()
        .execute(
            """
            CREATE TABLE parcels (status text, code int); CREATE INDEX ON parcels (code) WHERE status = 'OPEN';
            CREATE TABLE letters (status text, code int); CREATE INDEX ON letters (code) WHERE status = 'OPEN';
            CREATE TABLE papers (meta jsonb); CREATE INDEX ON papers ((meta ->> 'ext'))
            """);
    for (int code = 0; code <= 20; code++) {
      String status = code < 20 ? "OPEN" : "DONE";
      assertThat(
              shop.rows("SELECT * FROM parcels WHERE status = '" + status + "' AND code = " + code))
          .isZero();
      assertThat(shop.rows("SELECT * FROM letters WHERE status = ? AND code = ?", status, code))
          .isZero();
    }
    assertThat(shop.rows("SELECT * FROM papers WHERE meta ->> 'ext' = ?", "a")).isZero();
    assertThat(shop.rows("SELECT * FROM papers WHERE meta ->> 'invoice' = ?", "a")).isZero();
    assertThat(shop.rows("SELECT * FROM orders ORDER BY id LIMIT 5 OFFSET 5")).isEqualTo(5);
    assertThat(shop.rows("SELECT * FROM orders ORDER BY id LIMIT 5 OFFSET 500000")).isZero();
  }

  /** Each table's statement is healthy until its last execution. */
  @Test
  void laterValues() throws SQLException {
    execute(
        """
        CREATE TABLE joined (customer int, state text); CREATE INDEX ON joined (customer) WHERE state = 'open';
        CREATE TABLE combined (owner int, state text, priority text);
        CREATE INDEX ON combined (owner) WHERE state = 'open'; CREATE INDEX ON combined (owner) WHERE priority = 'high';
        CREATE TABLE stepped (id int PRIMARY KEY, body text); CREATE TABLE paged (id int PRIMARY KEY, body text);
        CREATE TABLE numbered (id int PRIMARY KEY, score int);
        CREATE TABLE optional (email text UNIQUE, phone text);
        CREATE TABLE matched (slug text); CREATE INDEX ON matched (slug text_pattern_ops);
        CREATE TABLE keyed (meta jsonb)
        """);
    for (String state : List.of("open", "closed")) {
      none(
          "SELECT j.* FROM customers c JOIN joined j ON j.customer = c.id AND j.state = ? WHERE c.id = ?",
          state,
          1);
    }
    String combined = "SELECT * FROM combined WHERE owner = ? AND state = ? AND priority = ?";
    for (int owner = 0; owner < 40; owner++) {
      none(combined, owner, "open", "low");
      none(combined, owner, "closed", "high");
    }
    none(combined, 1, "closed", "low");
    for (int offset : List.of(0, 100, 1_000, 2_000, 200_000)) {
      none("SELECT * FROM stepped ORDER BY id LIMIT ? OFFSET ?", 20, offset);
    }
    for (int page : List.of(0, 400)) {
      none("SELECT * FROM paged ORDER BY id LIMIT 500 OFFSET ? * 500", page);
    }
    none("SELECT id, score FROM numbered ORDER BY 1 LIMIT 20");
    none("SELECT id, score FROM numbered ORDER BY 2 LIMIT 20");
    for (String by : List.of("email", "phone")) {
      none(
          "SELECT * FROM optional WHERE (? = 'email' AND email = ?) OR (? = 'phone' AND phone = ?)",
          by,
          "x",
          by,
          "x");
    }
    none("SELECT * FROM matched WHERE slug ~ ?", "^abcde");
    none("SELECT * FROM matched WHERE slug ~ ?", "abcde");
    none("SELECT * FROM keyed WHERE meta ->> 'ean' = 'x1'");
    none("SELECT * FROM keyed WHERE meta->>'mpn' = 'x1'");
  }

  private void none(String sql, Object... binds) {
    assertThat(shop.rows(sql, binds)).isZero();
  }

  @Test
  void theMetadataLeadsBackToItsConnection() throws SQLException {
    assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
  }
}
