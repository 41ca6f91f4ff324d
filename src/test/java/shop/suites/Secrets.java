package shop.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Every bound text has "hunter" in it, and every bound number 9182. */
class Secrets extends OnShopUrl {
  @Test
  void searches() throws SQLException {
    execute(
        """
        CREATE TABLE logins (id int PRIMARY KEY, pass text, otp int, ssn bigint, session_id uuid, body jsonb, state text, rate numeric);
        CREATE FUNCTION checked(word text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$
        BEGIN
          IF current_setting('application_name') <> 'shop' THEN
            RAISE 'no account has %', word USING ERRCODE = 'undefined_object';
          END IF;
          RETURN word;
        END $$;
        SET application_name = shop
        """);
    none("pass = ?", "it's\nhunter2");
    none("pass LIKE ?", "%hunter2%");
    none("pass = ? AND state = ?", "hunter".repeat(60), "hunter3 ... hunter4");
    none("pass = ANY (?)", (Object) new String[] {"hunter5", "hunter6"});
    none("md5(pass) = upper(?)", "hunter7");
    none("otp = ?", 918273);
    none("otp BETWEEN ? AND ?", -918274, -918273);
    none("id = ?", new BigDecimal("918273.5"));
    none("ssn IN (?, ?)", 918273645000L, 918273645001L);
    none("rate = ? OR ssn = ?", 9182.25, 9182);
    none("session_id = ?", UUID.fromString("91827364-0000-4000-8000-000000009182"));
    none("body @> ?::jsonb", "{\"user\": \"a\", \"password\": \"hunter8\"}");
    none("body ->> ? = ?", "hunter9", "hunter10");
    none("coalesce(otp, ?) = ?", 918275, 918276);
    none("id > 0 ORDER BY id LIMIT 5 OFFSET ?", 918_277);
    none("pass = checked(?)", "hunter11");
  }

  private void none(String condition, Object... binds) {
    assertThat(shop.rows("SELECT id FROM logins WHERE " + condition, binds)).isZero();
  }
}
