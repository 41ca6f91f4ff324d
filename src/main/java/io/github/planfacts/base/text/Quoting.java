package io.github.planfacts.base.text;

/** Quotes names and text for SQL. */
public final class Quoting {
  private Quoting() {}

  /** Quotes a name as an SQL identifier. */
  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns a schema-qualified name with both parts quoted. */
  public static String identifier(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }

  /** Quotes text as an SQL literal that works whatever {@code standard_conforming_strings} is. */
  public static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
