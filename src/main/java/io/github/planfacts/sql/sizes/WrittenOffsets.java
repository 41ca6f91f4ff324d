package io.github.planfacts.sql.sizes;

import io.github.planfacts.sql.statement.SqlText;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the numbers that follow OFFSET in a statement. */
final class WrittenOffsets {
  private static final Pattern OFFSET = Pattern.compile("(?i)\\bOFFSET\\s+(\\d{1,15})\\b");

  private WrittenOffsets() {}

  static List<Long> in(String sql) {
    return OFFSET
        .matcher(SqlText.uncommented(sql))
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .toList();
  }
}
