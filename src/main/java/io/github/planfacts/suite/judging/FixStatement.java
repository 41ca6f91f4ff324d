package io.github.planfacts.suite.judging;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import java.util.List;
import java.util.Set;

/** One statement of a fix, without its semicolon. */
public record FixStatement(String sql) {
  private static final String CREATE = "CREATE INDEX ON ";

  public static List<FixStatement> in(String fix) {
    return SqlText.split(Sql.of(fix)).stream()
        .map(part -> part.text().strip().replaceFirst(";$", ""))
        .filter(text -> !text.isEmpty())
        .map(FixStatement::new)
        .toList();
  }

  public boolean makesAnIndex() {
    return sql.startsWith(CREATE);
  }

  public boolean makesAnIndexOn(String table) {
    return sql.startsWith(CREATE + table + " ");
  }

  /** The same statement in the form that lets others write meanwhile. */
  public String concurrently() {
    return makesAnIndex() ? "CREATE INDEX CONCURRENTLY ON " + sql.substring(CREATE.length()) : sql;
  }

  /** Whether it does all that the other does. A B-tree does if it begins with the other's keys. */
  public boolean serves(FixStatement other) {
    if (equals(other) || !makesAnIndex() || !other.makesAnIndex()) {
      return equals(other);
    }
    Tokens own = Tokens.ofServer(sql);
    Tokens shorter = Tokens.ofServer(other.sql);
    int open = shorter.find(0, Set.of("(", "using"));
    int close = shorter.after(open) - 1;
    return shorter.is(open, "(")
        && own.text(0, close).equals(shorter.text(0, close))
        && own.is(close, ",")
        && own.text(own.after(open), own.size()).equals(shorter.text(close + 1, shorter.size()));
  }
}
