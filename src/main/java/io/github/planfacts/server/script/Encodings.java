package io.github.planfacts.server.script;

import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;

/** Maps PostgreSQL's encoding names to Java charsets. */
final class Encodings {
  // PostgreSQL's Japanese and Korean encodings include Microsoft's extensions.
  private static final Map<String, String> OTHER_NAMES =
      Map.of(
          "UNICODE", "UTF-8",
          "SQL_ASCII", "UTF-8",
          "DEFAULT", "UTF-8",
          "LATIN7", "ISO-8859-13",
          "KOI8R", "KOI8-R",
          "KOI8U", "KOI8-U",
          "WIN866", "IBM866",
          "SJIS", "windows-31j",
          "EUC_JP", "x-eucJP-Open",
          "UHC", "x-windows-949");

  private Encodings() {}

  static Charset named(String name, SourceLine location) {
    String upper = name.toUpperCase(Locale.ROOT);
    try {
      return Charset.forName(
          OTHER_NAMES.getOrDefault(
              upper,
              upper.replaceFirst("^WIN(\\d+)$", "windows-$1").replace("ISO_8859_", "ISO-8859-")));
    } catch (IllegalArgumentException unknown) {
      throw location.error("Java has no encoding " + name + ". Dump with --encoding=UTF8.");
    }
  }
}
