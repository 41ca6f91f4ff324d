package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.sizes.Collation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Makes a stand-in sort text as its original does. Its indexes are empty, so its collation can
 * safely change after they are built.
 */
final class StandInCollation {
  private static final Collation ANY_LANGUAGE = new Collation("icu", "und");
  private static final Collation CODE_POINTS = new Collation("libc", "C.UTF-8");
  private static final String OUT_OF_ORDER =
      """
      SELECT EXISTS (
        SELECT FROM pg_statistic JOIN planfacts_stand_in.sizes ON relation = starelid,
          LATERAL (SELECT CASE WHEN stakind1 = 2 AND stacoll1 = 100 THEN stavalues1::text
                               WHEN stakind2 = 2 AND stacoll2 = 100 THEN stavalues2::text END::text[]) AS histogram(bounds)
        WHERE bounds <> ARRAY(SELECT bound FROM unnest(bounds) AS bound ORDER BY bound COLLATE "%s")
          AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = starelid AND attnum = staattnum
                      AND atttypid IN ('text'::regtype, 'varchar'::regtype)))
      """;
  private static final String ADOPT =
      """
      UPDATE pg_database SET datlocprovider = left(provider, 1)::"char", datcollversion = NULL,
        datcollate = libc, datctype = libc, datlocale = CASE WHEN provider <> 'c' THEN locale END
      FROM (SELECT replace(?, 'libc', 'c'), ?) AS wanted(provider, locale),
        LATERAL (SELECT CASE provider WHEN 'c' THEN locale ELSE 'C' END) AS system(libc)
      WHERE datname = current_database()
      """;

  private StandInCollation() {}

  /**
   * Gives the database the dump's collation. If that is not named or the server lacks it, uses the
   * closest available one and prints a notice.
   */
  static void adopt(Connection connection, Optional<Collation> dumped) throws SQLException {
    if (dumped.isEmpty()) {
      followHistograms(connection);
      return;
    }
    Collation wanted = dumped.get();
    if (!adoptIfKnown(connection, wanted)) {
      Collation near = new Collation("icu", Collation.icuName(wanted.locale()));
      boolean adopted =
          !near.locale().matches("C|POSIX")
              && (adoptIfKnown(connection, near) || adoptIfKnown(connection, ANY_LANGUAGE));
      Progress.say(
          "The server lacks the locale %s, so the stand-in sorts %s."
              .formatted(
                  wanted.locale(),
                  adopted
                      ? "by ICU's rules for it"
                      : "as " + Collation.of(connection).locale() + " does"));
    }
  }

  /**
   * The database keeps its own collation, unless the histograms would be misread in it. Those in
   * byte order do not prove that a plain index serves a prefix, since C.UTF-8 has that order too.
   */
  private static void followHistograms(Connection connection) throws SQLException {
    Collation own = Collation.of(connection);
    boolean linguistic = Jdbc.isTrue(connection, OUT_OF_ORDER.formatted("C"));
    String order = "as " + own.locale() + " does";
    if (Jdbc.isTrue(connection, OUT_OF_ORDER.formatted("default"))) {
      if (linguistic && own.language().startsWith("C") && adoptIfKnown(connection, ANY_LANGUAGE)) {
        order = "by ICU's common rules, as its histograms are not in byte order";
      } else if (!linguistic && adoptIfKnown(connection, CODE_POINTS)) {
        order = "as C.UTF-8 does, as its histograms are in byte order";
      }
    }
    Progress.say(
        "The dump does not name its locale, so the stand-in sorts %s. A plain index %s LIKE 'x%%' there. Dump with --create to be sure."
            .formatted(
                order, Collation.of(connection).sortsByBytes() ? "serves" : "does not serve"));
  }

  private static boolean adoptIfKnown(Connection connection, Collation wanted) throws SQLException {
    try {
      Jdbc.execute(
          connection,
          "CREATE COLLATION pg_temp.probe (provider = %s, locale = %s); DROP COLLATION pg_temp.probe"
              .formatted(Quoting.literal(wanted.provider()), Quoting.literal(wanted.locale())));
    } catch (SQLException unknown) {
      if (connection.isClosed()) {
        throw unknown;
      }
      return false;
    }
    Jdbc.list(connection, row -> 0, ADOPT, wanted.provider(), wanted.locale());
    return true;
  }
}
