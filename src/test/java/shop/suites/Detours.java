package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import shop.app.Shop;

/** Ways by which a search by email may reach the server. Each has a table of its own. */
class Detours extends OnShopUrl {
  private String table(String name) throws SQLException {
    execute("CREATE TABLE " + name + " (id int PRIMARY KEY, email text, phone text)");
    return name;
  }

  private String search(String name) throws SQLException {
    return "SELECT id FROM " + table(name) + " WHERE email = 'a'";
  }

  @Test
  void insideAnotherStatement() throws Exception {
    shop.rows("CREATE TABLE \"copy as\" AS " + search("created").replace("'a'", "?"), "a");
    shop.rows("CREATE MATERIALIZED VIEW made AS (" + search("materialized") + ") WITH DATA");
    shop.rows(search("selected").replace("FROM", "INTO kept FROM"));
    shop.rows("EXPLAIN (ANALYZE) " + search("explained"));
    shop.rows("COPY (" + search("copied") + ") TO '/dev/null' (FORMAT csv)");
    assertThat(shop.export("COPY (" + search("exported") + ") TO STDOUT")).isZero();
    execute("CREATE MATERIALIZED VIEW fresh AS " + search("refreshed"));
    shop.rows("REFRESH MATERIALIZED VIEW fresh");
    shop.rows(
        "DECLARE found NO SCROLL CURSOR WITH HOLD FOR " + search("declared").replace("'a'", "?"),
        "a");
    shop.rows("SELECT set_config('app.id', (" + search("configured") + ")::text, false)");
  }

  @Test
  void withAnArrayThatIsFreed() throws SQLException {
    assertThat(shop.byFreedArray(table("freed"))).isZero();
  }

  @Test
  void onAConnectionThatIsReachedAnotherWay() throws SQLException {
    assertThat(shop.unwrapped(Connection.class).rows(search("unwrapped"))).isZero();
    assertThat(shop.ofAResult().rows(search("of_a_result"))).isZero();
    assertThat(shop.unwrapped(org.postgresql.jdbc.PgConnection.class).rows("SELECT 1")).isOne();
  }

  @Test
  void lateInABatch() throws SQLException {
    execute("CREATE INDEX ON " + table("batched") + " (email text_pattern_ops)");
    shop.batch("DELETE FROM batched WHERE email LIKE ?", "abcdef%", "%abcdef");
  }

  @Test
  void inAStatementThatFails() throws SQLException {
    execute("INSERT INTO " + table("collided") + " VALUES (1, 'a'), (2, 'b')");
    assertThatThrownBy(() -> shop.rows("UPDATE collided SET id = 2 WHERE email = ?", "a"))
        .hasMessageContaining("duplicate key");
  }

  @Test
  void withTheLastOfItsOptionalFilters() throws SQLException {
    execute("CREATE INDEX ON " + table("filtered") + " (email)");
    String sql =
        "SELECT * FROM filtered WHERE (?::int IS NULL OR id = ?) AND (?::text IS NULL OR email = ?) AND (?::text IS NULL OR phone = ?)";
    assertThat(shop.rows(sql, null, null, "a", "a", "b", "b")).isZero();
    assertThat(shop.rows(sql, null, null, null, null, "b", "b")).isZero();
  }

  @Test
  void afterAValueThatMatchesAllOrIsOfAnotherType() throws SQLException {
    String bound = "SELECT * FROM " + table("after_empty") + " WHERE email LIKE '%' || ? || '%'";
    String written =
        "SELECT * FROM " + table("after_blank") + " WHERE length('X') = 0 OR email = 'X'";
    for (String value : List.of("", "smith")) {
      shop.rows(bound, value);
      shop.rows(written.replace("X", value));
    }
    table("after_an_int");
    table("after_a_digit");
    for (Number id : List.of(1, new BigDecimal("1.0"))) {
      shop.rows("SELECT * FROM after_an_int WHERE id = ?", id);
      shop.rows("SELECT * FROM after_a_digit WHERE id = " + id);
    }
  }

  @Test
  void afterAValueThatChoseAnotherCondition() throws SQLException {
    Map<String, String> conditions =
        Map.of(
            "after_nullif", "(NULLIF(?, 0) IS NULL OR id = ?) AND email = 'a'",
            "after_coalesce", "id = coalesce(nullif(?, 0), nullif(?, 0), id) AND email = 'a'",
            "after_case", "CASE WHEN ? > 0 THEN id = ? ELSE email = 'a' END",
            "after_less", "(CAST(? AS int) < 1 OR id = ?) AND email = 'a'",
            "after_between", "(? BETWEEN -5 AND 0 OR id = ?) AND email = 'a'",
            "after_a_call", "(id = ? OR abs(?) + 1 <= 1) AND email = 'a'",
            "after_false", "least(?, ?) < 1 AND email = 'a'");
    for (String name : conditions.keySet()) {
      String sql = "SELECT * FROM " + table(name) + " WHERE " + conditions.get(name);
      assertThat(shop.rows(sql, 1, 1) + shop.rows(sql, 0, 0)).isZero();
    }
  }

  @Test
  void throughAWrapperOfTheTests() throws SQLException {
    assertThat(new Shop(spy(Connection.class, connection)).rows(search("spied"))).isZero();
  }

  private static <T> T spy(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            Detours.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              Object result = method.invoke(target, arguments);
              return result instanceof PreparedStatement
                  ? spy(PreparedStatement.class, result)
                  : result;
            }));
  }

  /** An entry that accepts the offset must not hide that the first page is slow too. */
  @Test
  void behindADeepOffset() throws SQLException {
    shop.rows("SELECT * FROM " + table("paged") + " ORDER BY email LIMIT 10 OFFSET ?", 5_000);
  }

  @Test
  void withALateValue() throws SQLException {
    execute("CREATE INDEX ON " + table("late") + " (email) WHERE phone < '50'");
    for (int phone = 10; phone <= 50; phone++) {
      shop.rows("SELECT * FROM late WHERE email = 'a' AND phone = '" + phone + "'");
    }
  }

  @Test
  void beforeTheTestIndexesItsTable() throws SQLException {
    assertThat(shop.rows(search("indexed_later"))).isZero();
    execute("CREATE INDEX ON indexed_later (email)");
  }

  @Test
  void afterSettingsThatWereRolledBack() throws SQLException {
    execute("CREATE SCHEMA other");
    for (String name : List.of("rolled_back", "saved", "aborted")) {
      table(name);
      execute("CREATE INDEX ON " + table("other." + name) + " (email)");
    }
    // From 18 the server reports the search path, and never the role.
    String set = "SET search_path = other; SET ROLE pg_monitor";
    connection.setAutoCommit(false);
    execute(set);
    connection.rollback();
    shop.rows("SELECT * FROM rolled_back WHERE email = ?", "a");
    Savepoint savepoint = connection.setSavepoint();
    execute(set);
    connection.rollback(savepoint);
    execute("SAVEPOINT mine; " + set + "; ROLLBACK TO mine");
    shop.rows("SELECT * FROM saved WHERE email = ?", "a");
    execute(set);
    assertThatThrownBy(() -> execute("SELECT 1 / 0")).isInstanceOf(SQLException.class);
    execute("COMMIT");
    shop.rows("SELECT * FROM aborted WHERE email = ?", "a");
  }

  @Test
  void inATrigger() throws SQLException {
    execute(
        """
        CREATE FUNCTION look_around() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM id FROM customers WHERE email = NEW.email; RETURN NEW; END $$;
        CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.phone = '1'; RETURN NEW; END $$;
        CREATE TRIGGER looks BEFORE INSERT ON %s FOR EACH ROW EXECUTE FUNCTION look_around();
        CREATE TRIGGER stamps BEFORE INSERT ON %s FOR EACH ROW EXECUTE FUNCTION stamp()
        """
            .formatted(table("triggered"), table("stamped")));
    assertThat(shop.rows("INSERT INTO triggered VALUES (?, ?)", 1, "a")).isOne();
    assertThat(shop.rows("INSERT INTO stamped (id, email) VALUES (?, ?)", 1, "a")).isOne();
  }

  @Test
  void underARoleThatAFunctionTook() throws SQLException {
    execute("GRANT ALL ON " + table("hidden_role") + " TO pg_monitor");
    execute("DO $$ BEGIN SET ROLE pg_monitor; END $$");
    assertThat(shop.rows("SELECT * FROM hidden_role WHERE id = ?", 1)).isZero();
  }

  @Test
  void flywayTakesTheUrl() {
    assertThat(
            Flyway.configure()
                .dataSource(url(), null, null)
                .schemas("migrated")
                .load()
                .migrate()
                .success)
        .isTrue();
  }
}
