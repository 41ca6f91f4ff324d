package io.github.planfacts.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptErrorsTest extends OnScripts {
  @Test
  void anErrorGivesFileLineAndStatementAndLeavesNoTemplate() {
    Path script = file("bad.sql", "CREATE TABLE t (id int);\n\n-- now\nSELECT id,\n  nme\nFROM t;");
    List<String> before = rows("SELECT datname FROM pg_database ORDER BY 1");

    assertThatThrownBy(() -> TestServer.get().createDatabase(Dataset.scripts(script)))
        .hasMessage(
            "Could not load %s, line 5: ERROR: column \"nme\" does not exist\nStatement: SELECT id, nme FROM t",
            script);
    assertThat(rows("SELECT datname FROM pg_database ORDER BY 1")).isEqualTo(before);
  }

  @Test
  void aSessionThatCannotBeSetUpGoesBackToItsPool() {
    HikariConfig config = new HikariConfig();
    config.setDataSource(database.dataSource());
    config.setMaximumPoolSize(1);
    config.setConnectionInitSql("SET ROLE pg_monitor");
    db.execute("REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC");
    Dataset script = Dataset.scripts(file("script.sql", "SELECT 1;"));

    try (HikariDataSource pool = new HikariDataSource(config)) {
      assertThatThrownBy(() -> script.seed(pool)).hasMessageContaining("set_config");
      assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }
  }

  /** A tilde is a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          COPY t FROM stdin;~1~x~3~\\.                      | 4 | invalid input syntax for type integer
          COPY t FROM stdin;~1~2                            | 2 | rows of this COPY go on to the end
          SELECT 1;~SELECT 'open;~~                         | 3 | the quote ' is never closed
          DO $x$ BEGIN~END $y$;                             | 2 | the quote $x$ is never closed
          /* /* */~SELECT 1;                                | 2 | the comment /* is never closed
          BEGIN;~INSERT INTO t VALUES (1);                  | 3 | a transaction is still open
          \\restrict key~SELECT 1;                          | 3 | it was cut short
          \\watch 1                                        | 2 | \\watch is no command that planfacts carries out
          \\i nowhere.sql                                   | 2 | nowhere.sql, which is no file
          \\c one~CREATE TABLE u ();~\\c two~TABLE t;~INSERT INTO t VALUES (1); | 6 | fills two databases, one and two
          CREATE DATABASE two;~\\c two~INSERT INTO t VALUES (1); | 4 | its first and two
          \\c one~CREATE TABLE u ();~DROP DATABASE IF EXISTS one; | 4 | a database that it has filled
          CREATE ROLE app LOGIN~CREATE TABLE u ();          | 2 | Add the missing semicolon
          DROP INDEX typo;                                  | 2 | "typo" does not exist
          CREATE SCHEMA s AUTHORIZATION r CREATE TABLE u (); | 2 | Create this one in the dataset's seed
          \\set AUTOCOMMIT off                              | 2 | Write BEGIN instead
          \\set v 'caf\\303'                                | 2 | has an escape
          \\copy (TABLE t) TO 'f'~\\copy t FROM f            | 3 | a file that the script writes
          SET work_mem = 'lots';                            | 2 | invalid value for parameter
          SET client_encoding = 'MULE_INTERNAL';            | 2 | Dump with --encoding=UTF8
          GRANT SELECT ON missing TO PUBLIC;                | 2 | "missing" does not exist
          CREATE POLICY p ON t USING (id::nope > 0);        | 2 | type "nope" does not exist
          CREATE EXTENSION nowhere;                         | 2 | -Dplanfacts.image
          \\set a ':a'~SELECT :a;                           | 3 | syntax error
          """)
  void badInputNamesItsLineAndCause(String script, int line, String cause) {
    assertRefused("CREATE TABLE t (id int);\n" + script.replace('~', '\n'))
        .hasMessageContainingAll("script.sql, line " + line + ":", cause);
    assertThat(rows("TABLE t")).isEmpty();
  }

  @Test
  void aBadRowInAnotherFileIsFoundThere() {
    file("rows.csv", "id\n1\nx\n");

    assertRefused("CREATE TABLE t (id int);\n\\copy t FROM rows.csv CSV HEADER")
        .hasMessageContaining("rows.csv, line 3:");
  }

  @Test
  void aFileThatIncludesItselfIsStopped() {
    assertRefused("\\ir script.sql").hasMessageContaining("nested over 32 deep");
  }

  @Test
  void aMissingFileIsNamedBeforeAnyIsLoaded() {
    Path first = file("first.sql", "CREATE TABLE t ()");

    assertThatThrownBy(() -> load(first, folder.resolve("second.sql")))
        .hasMessageContaining("no readable file " + folder.resolve("second.sql"));
    assertThatThrownBy(() -> load(first, folder)).hasMessageContaining("is a folder");
    assertThatThrownBy(Dataset::scripts).hasMessageContaining("needs a file");
    assertThat(rows("SELECT to_regclass('t')")).containsExactly("null");
  }

  @Test
  void whatIsNoSqlTextSaysHowToMakeIt() throws IOException {
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(gzip)) {
      out.write("SELECT 1;".getBytes(UTF_8));
    }
    Path cut =
        Files.write(folder.resolve("cut"), Arrays.copyOf(gzip.toByteArray(), gzip.size() - 4));
    Path latin = Files.writeString(folder.resolve("latin"), "\nSELECT 'é';", ISO_8859_1);

    assertThatThrownBy(() -> load(cut)).hasMessageContaining("damaged or cut short");
    assertThatThrownBy(() -> load(latin))
        .hasMessageContainingAll("line 2", "Save the file as UTF-8");
    assertRefused("PGDMP\1\16").hasMessageContaining("pg_restore -f");
    assertRefused("SELECT 1;\rSELECT 2;\r").hasMessageContaining("Save it with LF");
    assertThat(load("")).contains("an empty file");
    assertRefused("PK\3\4\0\0").hasMessageContaining("this is not text");
  }

  @Test
  void aStatementHasALimitAndARowHasNone() {
    String megabyte = "x".repeat(1 << 20);
    int beyond = (ScriptFile.LONGEST >> 20) + 1;

    assertRefused("SELECT 1;\nSELECT '" + (megabyte + "\n").repeat(beyond) + "';")
        .hasMessageContainingAll("line 2:", "a sixteenth of the heap");
    load("CREATE TABLE t (v text);\nCOPY t FROM stdin;\n" + megabyte.repeat(beyond) + "\n\\.\n");
    assertThat(db.number("SELECT length(v) FROM t")).isEqualTo((long) beyond << 20);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '^',
      delimiter = '|',
      textBlock =
          """
          CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password 'hunter2') oops
          CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password "hunter2")
          SELECT nothing('CREATE USER u PASSWORD %L', 'hunter2')
          DO $$ BEGIN EXECUTE 'SELECT nothing(password $p$hunter2$p$)'; END $$
          SELECT nothing('host=h password=hunter2')
          SELECT nothing('postgresql://me:hunter2@h/db')
          DO $$ BEGIN PERFORM nothing('password=hunter2'); END $$
          \\! PGPASSWORD=hunter2 psql
          COPY t FROM PROGRAM 'fetch --secret hunter2'
          """)
  void noPasswordIsInAnError(String script) {
    assertRefused(script).hasNoCause().hasMessageNotContaining("hunter2");
    assertThat(TestServer.get().log()).doesNotContain("hunter2");
  }
}
