package io.github.planfacts.story.measuring;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.script.SourceLine;
import io.github.planfacts.sql.Sql;

/**
 * A statement that a story has measured.
 *
 * @param sql the statement without any EXPLAIN, under the name that facts give it
 * @param session the name of the session that it ran in
 */
public record Measured(
    String name, SourceLine place, Sql sql, String session, Explained explained) {
  /** The statement and its plan, for a message. */
  public String describe() {
    return "%s, line %s: %s\n%s"
        .formatted(
            sql.name(),
            place.line(),
            Text.brief(explained.origin().statement(), 300),
            explained.text().text().indent(2).stripTrailing());
  }
}
