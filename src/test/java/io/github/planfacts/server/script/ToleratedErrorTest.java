package io.github.planfacts.server.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnScripts;
import org.junit.jupiter.api.Test;

/** Statements that may fail without stopping a load. */
class ToleratedErrorTest extends OnScripts {
  @Test
  void settingsThatAreGoneArePassedOverAndTheOthersApply() {
    String told =
        load(
            """
            BEGIN;
            SET default_with_oids = true;
            SET operator_precedence_warning = off;
            SELECT set_config('sql_inheritance', 'on', false);
            SET default_tablespace = fast;
            SET DateStyle = 'German';
            CREATE TABLE t AS SELECT '03/04/2020'::date AS day;
            COMMIT;
            """);

    assertThat(rows("TABLE t")).containsExactly("2020-04-03");
    assertThat(told.lines())
        .hasSize(4)
        .anyMatch(line -> line.matches(".*operator_precedence_warning.*script.sql, line 3\\)"));
  }

  @Test
  void whatNamesAMissingRoleIsPassedOverEvenInATransaction() {
    String told =
        load(
            """
            BEGIN;
            SET SESSION AUTHORIZATION 'nobody_here';
            SET ROLE nobody_here;
            CREATE SCHEMA app AUTHORIZATION nobody_here;
            CREATE SCHEMA AUTHORIZATION "Joe";
            CREATE TABLE app.t (id int);
            ALTER TABLE app.t OWNER TO nobody_here;
            GRANT SELECT ON app.t TO nobody_here;
            GRANT INSERT ON app.t TO pg_monitor;
            ALTER DEFAULT PRIVILEGES FOR ROLE nobody_here GRANT ALL ON TABLES TO PUBLIC;
            CREATE POLICY own ON app.t TO nobody_here USING (true);
            COMMENT ON POLICY own ON app.t IS 'theirs';
            COMMIT;
            """);

    assertThat(told).containsOnlyOnce("Passed over owners").contains("line 2, and 8 more");
    assertThat(
            rows(
                "SELECT has_table_privilege('pg_monitor', 'app.t', 'INSERT'), '\"Joe\"'::regnamespace"))
        .containsExactly("t|\"Joe\"");
  }

  @Test
  void aCleaningDumpDropsWhatIsNotThere() {
    String told =
        load(
            """
            ALTER TABLE ONLY public.t DROP CONSTRAINT t_pkey;
            DROP INDEX public.i;
            DROP FUNCTION app.f();
            DROP TABLE public.t;
            BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
            CREATE TABLE public.t AS SELECT 1;
            COMMIT;
            """);

    assertThat(told).contains("opening drops", "line 1, and 3 more");
    assertThat(rows("TABLE t")).containsExactly("1");
  }
}
