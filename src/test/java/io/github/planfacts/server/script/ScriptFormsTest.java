package io.github.planfacts.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.OnScripts;
import io.github.planfacts.support.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL as people have it. */
class ScriptFormsTest extends OnScripts {
  private static final String DUMP =
      """
      -- A comment; it has a ' and a $$
      \\restrict key
      SET client_encoding = 'UTF8';
      SELECT pg_catalog.set_config('search_path', '', false);
      CREATE TABLE public.t (id int, "a;b" text /* nested /* ; */ ; */);
      CREATE FUNCTION public.quoted() RETURNS text LANGUAGE sql AS $body$
        SELECT $$one;
      two$$ $body$;
      CREATE FUNCTION public.atomic(x int) RETURNS text LANGUAGE sql
      BEGIN ATOMIC
        SELECT 1 AS end;
        SELECT CASE WHEN $1 > 0 THEN '{fn ?}' END;
      END;
      COPY public.t (id, "a;b") FROM stdin;
      1\tété; \\\\.
      2\t\\N
      \\.
      COPY public.t FROM stdin WITH (FORMAT csv); -- rows follow
      3,"two
      lines"
      \\.
      INSERT INTO public.t VALUES (4, public.quoted()), (5, public.atomic(1)), (6, E'it\\'s; \\\\');
      \\unrestrict key
      INSERT INTO public.t SELECT 7, ('{"k": 1}'::jsonb ? 'k')::text""";

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"clean", "crlf", "bom", "gzip", "powershell", "latin1"})
  void aDumpLoadsTheSameHoweverItWasSaved(String form) throws IOException {
    String windows = "\uFEFF" + DUMP.replace("\n", "\r\n");
    byte[] bytes =
        switch (form) {
          case "crlf" -> windows.substring(1).getBytes(UTF_8);
          case "bom" -> ("\uFEFF" + DUMP).getBytes(UTF_8);
          case "gzip" -> gzip(windows);
          case "powershell" -> windows.getBytes(UTF_16LE);
          case "latin1" -> DUMP.replace("UTF8", "LATIN1").getBytes(ISO_8859_1);
          default -> DUMP.getBytes(UTF_8);
        };

    assertThat(load(Files.write(folder.resolve("dump"), bytes)))
        .containsOnlyOnce("Passed over")
        .contains("\\restrict", "dump, line 2, and 1 more");
    assertThat(rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(
            "1|été; \\.",
            "2|null",
            "3|two\nlines",
            "4|one;\ntwo",
            "5|{fn ?}",
            "6|it's; \\",
            "7|true");
  }

  @Test
  void aCarriageReturnInACleanFileIsData() {
    load("CREATE TABLE t (v text);\nINSERT INTO t VALUES ('a\r\nb');");

    assertThat(rows("TABLE t")).containsExactly("a\r\nb");
  }

  @Test
  void eachFileHasASessionOfItsOwn() {
    load(
        file("dump.sql", DUMP),
        file("more.sql", "\uFEFFDELETE FROM t;\n\uFEFFINSERT INTO t VALUES (8)"));

    assertThat(rows("SELECT id FROM t")).containsExactly("8");
  }

  @Test
  void backslashesEscapeWhereAnOldDumpSaysSo() {
    assumeTrue(
        db.number("SELECT current_setting('server_version_num')::int") < 190000, "Gone in 19");

    load("SET standard_conforming_strings = off; CREATE TABLE t AS SELECT 'a\\';b' AS v;");

    assertThat(rows("TABLE t")).containsExactly("a';b");
  }

  @Test
  void psqlsCommandsForIncludesFilesAndVariablesAreCarriedOut() throws IOException {
    Files.createDirectory(folder.resolve("sub"));
    file("sub/rows file.csv", "\uFEFFid,v\r\n1,\"from; file\"\r\n");
    file("sub/inner.sql", "\\copy t (id, v) from 'rows file.csv' with csv header\n\\set n 2\n");

    load(
        """
        \\set ON_ERROR_STOP on
        \\set table t
        \\set text 'it''s :n'
        \\set loop ':loop'
        \\echo loading
        CREATE TABLE :"table" (id int, v text);
        \\ir sub/inner.sql
        INSERT INTO :table VALUES (:n, :'text'), (3::int, :'loop') \\g
        SELECT format('INSERT INTO t VALUES (%s, %L)', g, 'made') FROM generate_series(4, 4) g \\gexec
        \\copy t from stdin
        5\tinline
        \\.
        INSERT INTO t VALUES (6, ':n') \\; INSERT INTO t SELECT 7, ('{a,b,c}'::text[])[1:unset] FROM (SELECT 1) s(unset);
        \\q
        DROP TABLE t;
        """);

    assertThat(rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(
            "1|from; file", "2|it's :n", "3|:loop", "4|made", "5|inline", "6|:n", "7|{a}");
  }

  @Test
  void aVacuumRightAfterTheRowsMarksTheirPages() {
    load("CREATE TABLE t (id int); INSERT INTO t SELECT generate_series(1, 1000); VACUUM t;");

    assertThat(rows("SELECT relpages, relallvisible FROM pg_class WHERE relname = 't'"))
        .containsExactly("5|5");
  }

  @Test
  void rowsAreConvertedOnce() throws IOException {
    Files.writeString(folder.resolve("own.csv"), "é\n", UTF_8);
    Files.write(folder.resolve("sessions.csv"), new byte[] {(byte) 0x87, 0x40, (byte) 0x81, 0x60});

    load(
        """
        SET client_encoding = SJIS; CREATE TABLE t (v text);
        \\copy t FROM own.csv (ENCODING 'UTF8')
        \\copy t FROM sessions.csv
        """);

    assertThat(rows("TABLE t")).containsExactly("é", "①～");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aWarningForEachRowDoesNotStallACopy() {
    load(
        """
        CREATE TABLE t (v text);
        CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING '%%', NEW; RETURN NEW; END $$;
        CREATE TRIGGER loud BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();
        COPY t FROM stdin;
        %s\\.
        """
            .formatted(("x".repeat(999) + "\n").repeat(30_000)));

    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(30_000);
  }

  @Test
  void aPoolGetsItsConnectionBackAsItWas() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(database.dataSource());
      pool.setMaximumPoolSize(1);
      pool.setAutoCommit(false);

      Dataset.scripts(file("dump.sql", DUMP)).seed(pool);

      try (PgSession pooled = PgSession.open(pool)) {
        assertThat(pooled.number("SELECT count(*) FROM t")).isEqualTo(7);
      }
    }
  }

  @Test
  void theSameFilesShareATemplateUntilOneIsRewritten() {
    Dataset first = Dataset.scripts(file("a.sql", "SELECT 1"));

    assertThat(Dataset.scripts(List.of(folder.resolve("a.sql")))).isEqualTo(first);
    assertThat(Dataset.scripts(file("a.sql", "SELECT 22"))).isNotEqualTo(first);
  }

  @Test
  void chinookLoadsUnchangedWithEveryRow() throws IOException {
    Path script = Path.of("../shared/data/chinook/Chinook_PostgreSql.sql");
    assumeTrue(Files.exists(script), "Needs Luis Rocha's Chinook database in " + script);
    Map<String, Long> written = new TreeMap<>();
    Pattern.compile("(?ms)^INSERT INTO (\\w+) .*?\\);$")
        .matcher(Files.readString(script).replace("\r", ""))
        .results()
        .forEach(
            insert ->
                written.merge(insert.group(1), insert.group().lines().count() - 1, Long::sum));

    try (Database chinook = TestServer.get().createDatabase(Dataset.scripts(script));
        PgSession session = PgSession.open(chinook.dataSource())) {
      assertThat(written.values().stream().mapToLong(count -> count).sum()).isEqualTo(15_607);
      assertThat(written)
          .hasSize(11)
          .allSatisfy(
              (table, count) ->
                  assertThat(session.number("SELECT count(*) FROM " + table)).isEqualTo(count));
      assertThat(rows(session, "SELECT name FROM artist WHERE artist_id = 6"))
          .containsExactly("Antônio Carlos Jobim");
    }
  }
}
