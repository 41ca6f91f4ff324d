package io.github.planfacts.server.sizes;

import io.github.planfacts.base.jdbc.Records;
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
 * histogram is read.
 */
public record Collation(String provider, String locale) {
  private static final String OWN =
      """
      SELECT CASE d ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
        coalesce(d ->> 'datlocale', d ->> 'daticulocale', d ->> 'datcollate')
      FROM pg_database, to_jsonb(pg_database) AS d WHERE datname = current_database()
      """;

  /** The collation of the connection's database. */
  public static Collation of(Connection connection) throws SQLException {
    return Records.one(connection, Collation.class, OWN);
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
}
