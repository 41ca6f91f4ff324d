package io.github.planfacts.suite.judging;

import io.github.planfacts.base.text.Text;
import java.util.Comparator;

/**
 * What makes a finding the same one in another run. It has no line, no alias and no value.
 *
 * @param table an empty string for what was not judged
 * @param statement the statement's {@link Outline}
 * @param method for an N+1, the method that repeats the statement; otherwise an empty string
 */
public record Entry(String cause, String table, String statement, String method)
    implements Comparable<Entry> {
  private static final Comparator<Entry> ORDER =
      Comparator.comparing(Entry::table)
          .thenComparing(Entry::cause)
          .thenComparing(Entry::statement)
          .thenComparing(Entry::method);

  /** A name may hold a line break, and an entry's parts are lines of a file. */
  public Entry {
    table = Text.brief(table, Integer.MAX_VALUE);
    statement = Text.brief(statement, Integer.MAX_VALUE);
  }

  /** Such as {@code missing-index on public.orders}. */
  String head() {
    return table.isEmpty() ? cause : cause + " on " + table;
  }

  @Override
  public int compareTo(Entry other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return head() + (method.isEmpty() ? "" : " in " + method) + ": " + statement;
  }
}
