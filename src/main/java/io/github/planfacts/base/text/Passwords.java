package io.github.planfacts.base.text;

import java.util.Locale;

/** Keeps passwords out of messages, logs and reports. */
public final class Passwords {
  private Passwords() {}

  /**
   * Masks each {@code PASSWORD '...'} and each connection string's password in SQL, or in a log
   * that quotes SQL.
   */
  public static String masked(String sql) {
    if (!sql.contains("://") && !sql.toLowerCase(Locale.ROOT).contains("password")) {
      return sql;
    }
    return sql.replaceAll("(?is)(\\bpassword\"?\\s*=?\\s*E?')(?:[^']|'')*+", "$1***")
        .replaceAll("(?i)(\\bpassword=)(?![?$]|E?')[^\\s'&]+", "$1***")
        .replaceAll("(://[^\\s:/@']*+:)[^\\s@']++@", "$1***@");
  }

  /** Masks a setting's value, or the password within it. */
  public static String ofSetting(String name, String value) {
    return name.matches("(?i).*(password|secret|passphrase_command)") && !value.isEmpty()
        ? "***"
        : masked(value);
  }

  /** Drops everything after the word "password", because a password can be quoted in many ways. */
  public static String cutOff(String sql) {
    return masked(sql).replaceFirst("(?is)(password).+", "$1 ...");
  }
}
