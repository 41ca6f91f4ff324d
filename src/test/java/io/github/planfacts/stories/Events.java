package io.github.planfacts.stories;

import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.unquotedName;

import io.github.planfacts.Settings;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import javax.sql.DataSource;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Table;

/**
 * The table of the scan-method stories, and its columns for jOOQ. Every column is arithmetic on the
 * row's number, so pages and buffers are the same on every machine. A user has five rows, far
 * apart; a bucket holds every thousandth row. Both columns have an index. The table is analyzed,
 * and never vacuumed.
 */
final class Events implements Dataset {
  static final long PUBLISHED_ROWS = 5_000_000;
  static final long ROWS = Settings.number("planfacts.rows", PUBLISHED_ROWS);
  static final boolean AS_PUBLISHED = ROWS == PUBLISHED_ROWS;
  static final long MIDDLE_USER = ROWS / 10;

  static final Table<Record> EVENTS = table(unquotedName("events"));
  static final Field<Long> ID = field(unquotedName("id"), Long.class);
  static final Field<Long> USER_ID = field(unquotedName("user_id"), Long.class);
  static final Field<Integer> AMOUNT = field(unquotedName("amount"), Integer.class);
  static final Field<Integer> BUCKET = field(unquotedName("bucket"), Integer.class);

  @Override
  public void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      // One transaction, which can skip the WAL. CREATE TABLE AS would leave 61 spare pages.
      db.execute("BEGIN; SET maintenance_work_mem = '256MB'");
      db.execute(
          """
          CREATE TABLE events (
            id bigint NOT NULL, user_id bigint NOT NULL, status smallint NOT NULL,
            amount int NOT NULL, bucket int NOT NULL, created_at timestamptz NOT NULL
          ) WITH (autovacuum_enabled = off)
          """);
      db.execute(
          """
          INSERT INTO events
          SELECT g, g * 2654435761 % ? + 1, g % 5, 7 * g % 100000, g % 1000,
                 to_timestamp(1767225600 + g)
          FROM (SELECT generate_series(1, ?) AS g) AS numbers
          """,
          ROWS / 5, ROWS);
      db.execute("ALTER TABLE events ADD PRIMARY KEY (id)");
      db.execute("COMMIT");
      // After the commit, so that this scan sets the hint bits once for all clones.
      db.execute("CREATE INDEX events_bucket ON events (bucket)");
      db.execute("CREATE INDEX events_user ON events (user_id)");
      db.execute("ANALYZE events");
    }
  }
}
