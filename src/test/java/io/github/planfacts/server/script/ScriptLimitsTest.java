package io.github.planfacts.server.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.SharedServer;
import io.github.planfacts.support.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A script fills our database, and touches nothing else. */
class ScriptLimitsTest extends OnScripts {
  private static final String SHARED_STATE =
      """
      SELECT concat_ws(' ', datname, datdba, datacl, datconnlimit, shobj_description(oid, 'pg_database')) FROM pg_database
      UNION ALL SELECT concat_ws(' ', rolname, rolsuper, rolpassword) FROM pg_authid
      UNION ALL SELECT concat_ws(' ', roleid, member) FROM pg_auth_members
      UNION ALL SELECT concat_ws(' ', setdatabase, setrole, setconfig) FROM pg_db_role_setting
      UNION ALL SELECT concat_ws(' ', name, setting) FROM pg_file_settings ORDER BY 1
      """;

  @Test
  void aScriptsOwnDatabaseIsOursAndItsNamesakeIsLeftAlone() {
    try (SharedServer other = new SharedServer();
        PgSession bystander = other.asOwner()) {
      List<String> before = rows(SHARED_STATE);

      String told =
          load(
              """
              \\c postgres
              SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'team';
              DROP DATABASE IF EXISTS team WITH (FORCE);
              /* hidden */ drop /* well */ database team;
              SELECT 'DROP DATABASE team' \\gexec
              CREATE DATABASE team;
              CREATE DATABASE fresh;
              ALTER DATABASE team CONNECTION LIMIT 0;
              ALTER DATABASE postgres SET work_mem = '1GB';
              COMMENT ON DATABASE team IS 'mine';
              REVOKE ALL ON DATABASE team FROM PUBLIC;
              CREATE ROLE fresh PASSWORD 'hunter2';
              ALTER USER team SUPERUSER;
              GRANT pg_monitor TO team;
              DROP OWNED BY team;
              UPDATE pg_catalog.pg_database SET datconnlimit = 0 WHERE datname = 'team';
              WITH old AS (SELECT pid FROM pg_stat_activity WHERE datname = 'team') SELECT pg_terminate_backend(pid) FROM old;
              DO $$ BEGIN IF current_database() <> 'x' THEN REVOKE CONNECT ON DATABASE team FROM PUBLIC; END IF; END $$;
              DO 'BEGIN EXECUTE format(''GRANT %I TO team'', ''pg_monitor''); END';
              DO $$ BEGIN CREATE ROLE another; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
              ALTER SYSTEM SET work_mem = '1GB';
              CREATE SUBSCRIPTION s CONNECTION '' PUBLICATION p WITH (connect = false);
              \\connect -reuse-previous=on "dbname='team' password=hunter2"
              DROP TABLE IF EXISTS events;
              CREATE TABLE events AS SELECT 1 AS id;
              COPY events TO STDOUT;
              """
                  .replace("team", other.role));

      assertThat(rows("TABLE events")).containsExactly("1");
      assertThat(rows(SHARED_STATE)).isEqualTo(before);
      assertThat(bystander.number("SELECT sum(id) FROM events")).isEqualTo(6);
      assertThat(told)
          .doesNotContain("hunter2")
          .contains(
              "drops a database",
              "line 3, and 7 more",
              "the database setting work_mem",
              "manages roles",
              "ends other sessions")
          .contains(
              "DO blocks",
              "changes the server",
              "subscriptions",
              "\\connect",
              "only writes output");
    }
  }

  @Test
  void itsSettingsReachEveryClone() {
    Path script =
        file(
            "app.sql",
            """
            CREATE DATABASE "My App";
            ALTER DATABASE "My App" SET search_path TO 'a b', public;
            ALTER DATABASE "My App" SET app.tenant = '7';
            ALTER DATABASE "My App" SET enable_sort = off;
            ALTER DATABASE "My App" RESET enable_sort;
            ALTER DATABASE "My App" SET DateStyle = 'SQL, DMY';
            CREATE DATABASE other;
            ALTER DATABASE other SET enable_sort = off;
            ALTER DATABASE "My App" SET default_transaction_read_only = on;
            ALTER DATABASE "My App" SET session_preload_libraries = 'missing';
            \\c "My App"
            CREATE SCHEMA "a b";
            CREATE TABLE t AS SELECT '01/02/2024'::date AS day;
            """);

    try (Database clone = TestServer.get().createDatabase(Dataset.scripts(script));
        PgSession session = PgSession.open(clone.dataSource())) {
      session.execute("INSERT INTO \"a b\".t DEFAULT VALUES");
      assertThat(
              rows(
                  session,
                  "SELECT count(*), current_setting('app.tenant'), current_setting('enable_sort'), max(day) FROM t"))
          .containsExactly("2|7|on|2024-02-01");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER DATABASE app SET enable_sort = off                        | off
          ALTER DATABASE :"DBNAME" SET enable_sort = off                  | off
          CREATE DATABASE app; ALTER DATABASE app SET enable_sort = off   | on
          """)
  void aScriptThatConnectsNowhereOwnsADatabaseThatItDidNotCreate(String script, String value) {
    load(script);

    try (PgSession later = PgSession.open(database.dataSource())) {
      assertThat(rows(later, "SELECT current_setting('enable_sort')")).containsExactly(value);
    }
  }

  @Test
  void anOrdinaryRoleOnSomeoneElsesServerLoadsASuperusersDump() {
    Path script =
        file(
            "dump.sql",
            """
            COMMENT ON EXTENSION plpgsql IS 'a language';
            CREATE TABLE t AS SELECT 1 AS id;
            ALTER TABLE t OWNER TO postgres;
            SET SESSION AUTHORIZATION postgres;
            """);

    try (SharedServer shared = new SharedServer().marked();
        PostgresServer server = ServerSpec.external(shared.url()).start();
        Database clone = server.createDatabase(Dataset.scripts(script));
        PgSession session = PgSession.open(clone.dataSource())) {
      assertThat(rows(session, "TABLE t")).containsExactly("1");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\! touch ran",
        "\\set x `touch ran`",
        "\\echo a`touch ran`",
        "\\o |touch ran",
        "SELECT 1 \\g |touch ran",
        "\\copy t from program 'touch ran'",
        "\\copy (select 1) to program 'touch ran'",
        "COPY t FROM /* from stdin */ PROGRAM 'touch ran'",
        "copy (select ';') to program $$touch ran$$",
        "DO $$ BEGIN COPY t FROM PROGRAM 'touch ran'; END $$",
        "DO $$ BEGIN EXECUTE format('COPY t FROM PROGRAM %L', 'touch ran'); END $$",
        "CREATE PROCEDURE p() LANGUAGE sql AS 'COPY t FROM PROGRAM ''touch ran'''; CALL p()",
        "SELECT 'COPY t FROM PRO' || 'GRAM ''touch ran''' \\gexec",
        "\\set p PROGRAM\nCOPY t FROM :p 'touch ran'",
        "DO $$ BEGIN CREATE FOREIGN TABLE f (v text) SERVER files OPTIONS (program 'touch ran'); END $$",
        "CREATE FOREIGN TABLE f (v text) SERVER files OPTIONS (program 'touch ran')"
      })
  void noShellCommandIsRun(String command) {
    assertRefused("CREATE TABLE t (v text);\n" + command).hasMessageContaining("a shell command");

    assertThat(rows("SELECT pg_stat_file('ran', true)")).containsExactly("null");
    assertThat(Path.of("ran")).doesNotExist();
  }

  @Test
  void textThatOnlyLooksDangerousIsData() {
    load(
        """
        CREATE TABLE program (database text);
        INSERT INTO program VALUES ('COPY t FROM PROGRAM ''x''; DROP DATABASE d');
        COPY program FROM stdin;
        \\\\! touch ran
        \\.
        CREATE FUNCTION f() RETURNS bigint LANGUAGE sql AS $$ SELECT count(*) AS copy FROM program $$;
        DO $$ BEGIN
          -- drop user index
          RAISE NOTICE 'copy courses from program %; grant it on database now', 1;
          INSERT INTO program VALUES ('CREATE USER x');
        END $$;
        GRANT SELECT ON program TO PUBLIC;
        """);

    assertThat(rows("SELECT f()")).containsExactly("3");
  }

  @Test
  void aBlockThatMakesRolesAndContentIsRefusedRatherThanLost() {
    assertRefused("DO $$ BEGIN CREATE ROLE r; CREATE SCHEMA s; END $$")
        .hasMessageContaining("Split it in two");
  }
}
