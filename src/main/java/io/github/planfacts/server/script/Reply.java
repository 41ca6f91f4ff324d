package io.github.planfacts.server.script;

import java.sql.SQLWarning;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the server sent for a statement: its rows as text, and its messages. */
public record Reply(
    List<String> columns, List<List<@Nullable String>> rows, List<SQLWarning> messages) {
  /** The values that are not NULL, row by row. */
  public List<String> values() {
    return rows.stream().flatMap(row -> row.stream().flatMap(Stream::ofNullable)).toList();
  }
}
