package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.server.sizes.SizeFile;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.sizes.Guess;
import io.github.planfacts.sql.sizes.SizeSource;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;

/**
 * Finds the columns whose values may be too long for a B-tree, which refuses one of 2,700 bytes.
 */
record LongValues(BaseConnection connection, Sql sql) {
  private static final Pattern MAY_BE_LONG =
      Pattern.compile("text|character varying|citext|bytea|jsonb|.*\\[]");

  /** A character takes up to four bytes. */
  private static final int SAFE_LIMIT = 675;

  /** Such a limit was chosen for long texts. */
  private static final int TELLING_LIMIT = 1_000;

  private static final String LIMIT =
      "SELECT CASE WHEN atttypmod > 0 THEN atttypmod ELSE typtypmod END FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = ?::oid AND attname = ?";
  private static final String HOLDS_DOCUMENTS =
      "SELECT EXISTS (SELECT FROM (SELECT %s::text FROM %s LIMIT 1000) AS first(value) WHERE octet_length(value) >= ? OR value ~ '^\\s*[{<[]|(\\S+\\s+){4}')";

  /**
   * It goes by each column's type, its name, the searched value, the export and the rows at hand.
   */
  Set<String> in(TableScan scan) throws SQLException {
    TableFacts table = scan.table();
    Set<String> found = new HashSet<>();
    for (Map.Entry<String, TableFacts.Column> column : table.columns().entrySet()) {
      if (MAY_BE_LONG.matcher(column.getValue().type()).matches()
          && Questions.ofCatalog(
              connection, sql, () -> isLong(scan, column.getKey(), column.getValue()))) {
        found.add(column.getKey());
      }
    }
    return found;
  }

  private boolean isLong(TableScan scan, String name, TableFacts.Column column)
      throws SQLException {
    TableFacts table = scan.table();
    long limit = Jdbc.number(connection, LIMIT, table.rootOid(), name);
    if (limit > 0 && limit <= SAFE_LIMIT) {
      return false;
    }
    double suspect = Guess.LONG_TEXT.figure();
    return limit >= TELLING_LIMIT
        || Guess.LONG_TEXT.fits(name)
        || column.type().equals("jsonb")
        || scan.criteria().stream()
            .filter(
                test ->
                    test.operator().equals("=")
                        && test.key().map(Key::column).equals(Optional.of(name)))
            .flatMap(test -> test.value().stream())
            .anyMatch(
                value -> value.sql().length() >= suspect || value.sql().matches("(?s)'[{<\\[].*"))
        || sql.conditions()
            .sizes()
            .flatMap(SizeSource::file)
            .map(
                file ->
                    file.columns()
                        .get(
                            new SizeFile.Column(
                                new Name(table.schema(), table.name()), name, false)))
            .filter(told -> told.width() >= suspect)
            .isPresent()
        || Subtransaction.attempt(
                connection,
                () ->
                    Jdbc.isTrue(
                        connection,
                        HOLDS_DOCUMENTS.formatted(column.sql(), table.rootSql()),
                        suspect))
            .orElse(false);
  }
}
