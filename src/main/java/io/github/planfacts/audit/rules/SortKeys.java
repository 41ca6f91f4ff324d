package io.github.planfacts.audit.rules;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The direction of a sort key such as {@code created_at DESC NULLS LAST}. */
final class SortKeys {
  private static final Pattern DIRECTED = Pattern.compile("(?s)(.*?)( DESC)?( NULLS \\w+)?");

  private SortKeys() {}

  static String undirected(String key) {
    return key.replaceFirst("( DESC)?( NULLS \\w+)?$", "");
  }

  /** A key as a scan in the other direction gives it. */
  static String reversed(String key) {
    Matcher parts = DIRECTED.matcher(key);
    boolean descends = parts.matches() && parts.group(2) != null;
    return parts.group(1)
        + (descends ? "" : " DESC")
        + (parts.group(3) == null ? "" : descends ? " NULLS FIRST" : " NULLS LAST");
  }

  /** An index is read in either direction, so one that starts to ascend serves both. */
  static List<String> ascendingFirst(List<String> keys) {
    return !keys.isEmpty() && keys.get(0).matches("(?s).* DESC( NULLS LAST)?")
        ? keys.stream().map(SortKeys::reversed).toList()
        : keys;
  }
}
