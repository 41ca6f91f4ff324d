package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.script.ScriptStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * How a database sorts text. It decides whether a B-tree serves {@code LIKE 'x%'}, and how a
 * histogram is read. A stand-in's indexes are empty, so its collation can safely change after they
 * are built.
 */
public record Collation(String provider, String locale) {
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
  private static final String OWN =
      """
      SELECT CASE d ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
        coalesce(d ->> 'datlocale', d ->> 'daticulocale', d ->> 'datcollate')
      FROM pg_database, to_jsonb(pg_database) AS d WHERE datname = current_database()
      """;

  private static final String ADOPT =
      """
      UPDATE pg_database SET datlocprovider = left(provider, 1)::"char", datcollversion = NULL,
        datcollate = libc, datctype = libc, datlocale = CASE WHEN provider <> 'c' THEN locale END
      FROM (SELECT replace(?, 'libc', 'c'), ?) AS wanted(provider, locale),
        LATERAL (SELECT CASE provider WHEN 'c' THEN locale ELSE 'C' END) AS system(libc)
      WHERE datname = current_database()
      """;

  /** The collation of the connection's database. */
  public static Collation of(Connection connection) throws SQLException {
    return Jdbc.list(connection, row -> new Collation(row.getString(1), row.getString(2)), OWN)
        .get(0);
  }

  /** Whether a plain B-tree serves {@code LIKE 'x%'}. */
  public boolean sortsByBytes() {
    return provider.equals("builtin") || (provider.equals("libc") && locale.matches("C|POSIX"));
  }

  /** Its language and country, which are the same for every provider and encoding. */
  public String language() {
    return sortsByBytes() ? "C" : locale.replaceFirst("(?<!^C)[.@].*", "").replace('-', '_');
  }

  /** ICU's name for a system's locale, such as en-US for en_US.UTF-8. */
  public static String icuName(String locale) {
    return locale.replaceFirst("[.@].*", "").replace('_', '-');
  }

  /** Reads the collation from pg_dump's CREATE DATABASE, if that names a locale. */
  public static Optional<Collation> of(ScriptStatement create) {
    Map<String, String> options = new HashMap<>();
    List<String> tokens = create.tokens();
    for (int i = 1; i < tokens.size() - 1; i++) {
      if (tokens.get(i).equals("=")) {
        options.put(
            tokens.get(i - 1).toLowerCase(Locale.ROOT),
            ScriptStatement.unquoted(tokens.get(i + 1)));
      }
    }
    String provider = options.getOrDefault("locale_provider", "libc");
    return Optional.ofNullable(
            options.get(provider.equals("libc") ? "lc_collate" : provider + "_locale"))
        .or(() -> Optional.ofNullable(options.get("locale")))
        .map(locale -> new Collation(provider, locale));
  }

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
    if (!wanted.adoptIfKnown(connection)) {
      Collation near = new Collation("icu", icuName(wanted.locale));
      boolean adopted =
          !near.locale.matches("C|POSIX")
              && (near.adoptIfKnown(connection) || ANY_LANGUAGE.adoptIfKnown(connection));
      Progress.say(
          "The server lacks the locale %s, so the stand-in sorts %s."
              .formatted(
                  wanted.locale,
                  adopted ? "by ICU's rules for it" : "as " + of(connection).locale + " does"));
    }
  }

  /**
   * The database keeps its own collation, unless the histograms would be misread in it. Those in
   * byte order do not prove that a plain index serves a prefix, since C.UTF-8 has that order too.
   */
  private static void followHistograms(Connection connection) throws SQLException {
    Collation own = of(connection);
    boolean linguistic = Jdbc.isTrue(connection, OUT_OF_ORDER.formatted("C"));
    String order = "as " + own.locale + " does";
    if (Jdbc.isTrue(connection, OUT_OF_ORDER.formatted("default"))) {
      if (linguistic && own.language().startsWith("C") && ANY_LANGUAGE.adoptIfKnown(connection)) {
        order = "by ICU's common rules, as its histograms are not in byte order";
      } else if (!linguistic && CODE_POINTS.adoptIfKnown(connection)) {
        order = "as C.UTF-8 does, as its histograms are in byte order";
      }
    }
    Progress.say(
        "The dump does not name its locale, so the stand-in sorts %s. A plain index %s LIKE 'x%%' there. Dump with --create to be sure."
            .formatted(order, of(connection).sortsByBytes() ? "serves" : "does not serve"));
  }

  private boolean adoptIfKnown(Connection connection) throws SQLException {
    try {
      Jdbc.execute(
          connection,
          "CREATE COLLATION pg_temp.probe (provider = %s, locale = %s); DROP COLLATION pg_temp.probe"
              .formatted(Quoting.literal(provider), Quoting.literal(locale)));
    } catch (SQLException unknown) {
      if (connection.isClosed()) {
        throw unknown;
      }
      return false;
    }
    Jdbc.list(connection, row -> 0, ADOPT, provider, locale);
    return true;
  }
}
