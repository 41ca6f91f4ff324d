package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.TestServer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test a session, and a transaction that is rolled back, on three tables with the same
 * 20,000 rows: a plain one, one in another schema, and a partitioned one. In SQL, {@code $t} stands
 * for the one in use.
 */
abstract class OnShop {
  static final String PLAIN = "items";
  static final String ELSEWHERE = "\"Other Schema\".\"Item's\"";
  static final String PARTITIONED = "parts";

  private static final String ROWS =
      """
      SELECT g AS id, g AS k, g % 20 AS grp, g % 2000 + 1 AS owner_id, g::numeric AS amount, ('Name' || g)::varchar(40) AS name,
        ('word' || g) COLLATE "en-US-x-icu" AS word, CASE WHEN g % 2000 = 0 THEN 'open' ELSE 'done' END AS state, g % 2000 = 0 AS flagged,
        timestamptz '2020-01-01 UTC' + g * interval '1 hour' AS at, jsonb_build_object('ref', g) AS doc, ARRAY[g, -g] AS tags
      FROM generate_series(1, 20000) g
      """;

  static final Dataset SHOP =
      database -> {
        try (PgSession db = PgSession.open(database)) {
          db.execute(
              """
              CREATE TABLE owners AS SELECT g AS id, 'owner' || g AS email FROM generate_series(1, 2000) g;
              ALTER TABLE owners ADD PRIMARY KEY (id), ADD UNIQUE (email);
              CREATE TABLE items AS %s;
              CREATE SCHEMA "Other Schema";
              CREATE TABLE %s AS TABLE items;
              CREATE TABLE parts (LIKE items) PARTITION BY RANGE (id);
              CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (10000);
              CREATE TABLE parts_high PARTITION OF parts DEFAULT;
              INSERT INTO parts TABLE items;
              ALTER TABLE items ADD PRIMARY KEY (id); ALTER TABLE %<s ADD PRIMARY KEY (id); ALTER TABLE parts ADD PRIMARY KEY (id)
              """
                  .formatted(ROWS, ELSEWHERE));
          db.execute("VACUUM ANALYZE");
        }
      };

  static Database database;
  PgSession db;
  private String table = PLAIN;

  @BeforeAll
  static void createDatabase() {
    database = TestServer.get().createDatabase(SHOP);
  }

  @AfterAll
  static void dropDatabase() {
    database.close();
  }

  @BeforeEach
  void begin() {
    db = PgSession.open(database.dataSource());
    db.execute("BEGIN");
  }

  @AfterEach
  void rollBack() {
    db.close();
  }

  void use(String quotedTable) {
    table = quotedTable;
  }

  /** The table in use, as a finding names it. */
  String tableName() {
    return table.contains(".") ? table.replace("\"", "") : "public." + table;
  }

  void execute(String statements) {
    db.execute(statements.replace("$t", table));
  }

  Sql sql(String statement, Object... binds) {
    return Sql.of(statement.replace("$t", table), binds);
  }

  List<Finding> findings(String statement, Object... binds) {
    return Audit.of(db).findings(sql(statement, binds));
  }

  /** The one finding, which must have this cause. If it has a fix, that must remove it. */
  Finding assertFinds(String cause, String statement, Object... binds) {
    List<Finding> findings = findings(statement, binds);
    assertThat(findings)
        .extracting(finding -> finding.cause() + " on " + finding.table())
        .as("%s", findings)
        .containsExactly(cause + " on " + tableName());
    findings
        .get(0)
        .fix()
        .ifPresent(
            fix -> {
              db.execute("SAVEPOINT unfixed; " + fix);
              assertThat(findings(statement, binds)).as("After %s", fix).isEmpty();
              db.execute("ROLLBACK TO unfixed");
            });
    return findings.get(0);
  }

  /** A role that may read and change rows, and own nothing. */
  void becomeOrdinary() {
    String role = "reader_" + database.name();
    db.execute(
        "CREATE ROLE %s; GRANT ALL ON ALL TABLES IN SCHEMA public, \"Other Schema\" TO %<s; GRANT USAGE ON SCHEMA \"Other Schema\" TO %<s; SET LOCAL SESSION AUTHORIZATION %<s"
            .formatted(role));
  }
}
