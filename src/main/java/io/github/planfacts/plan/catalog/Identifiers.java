package io.github.planfacts.plan.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the names of tables and indexes as PostgreSQL does. */
public final class Identifiers {
  private static final int MOST_BYTES = 63;
  private static final Pattern PART = Pattern.compile("\"((?:[^\"]|\"\")+)\"|[^.\"]+");

  private Identifiers() {}

  /** Each part is folded to lower case unless it is quoted, and cut to the length of a name. */
  public static String asRead(String name) {
    return PART.matcher(name)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    truncated(
                        part.group(1) == null
                            ? part.group().toLowerCase(Locale.ROOT)
                            : part.group(1).replace("\"\"", "\""))));
  }

  /** PostgreSQL keeps the whole characters within a name's first 63 bytes. */
  public static String truncated(String name) {
    CharBuffer rest = CharBuffer.wrap(name);
    UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(MOST_BYTES), true);
    return name.substring(0, rest.position());
  }

  /** The schema of temporary tables has a number that differs from session to session. */
  public static String stableSchema(String schema) {
    return schema.startsWith("pg_temp_") ? "pg_temp" : schema;
  }
}
