package io.github.planfacts.base.config;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Parses the values of settings. Each error says what would have been accepted. */
public final class SettingValues {
  public static final String SOURCE = "source:";

  private static final Pattern WORD = Pattern.compile("(?:[^\\s'\"]|'[^']*'|\"[^\"]*\")++");
  private static final Pattern PARAMETER = Pattern.compile("[a-z_][a-z0-9_]*(\\.[a-z0-9_]+)*");

  private SettingValues() {}

  static void oneOf(String value, List<String> choices) {
    if (!choices.contains(value)) {
      throw new SetupException(
          "'%s' is none of %s. Did you mean %s?"
              .formatted(value, String.join(", ", choices), Text.nearest(value, choices)));
    }
  }

  static void server(String value) {
    if (value.matches("(?s)(installation|source):.+")) {
      build(value);
    } else {
      oneOf(
          value,
          List.of("auto", "container", "embedded", "installation:DIR", "source:PATH", "external"));
    }
  }

  /** Versions and builds, parted by commas or spaces. One that is within a path parts nothing. */
  public static List<String> servers(String value) {
    String next = "(?=[\\d.]+([,\\s]|$)|(embedded|installation|container|source):)";
    List<String> names = List.of(value.strip().split("[,\\s]+" + next));
    for (String name : names) {
      if (name.contains(":")) {
        build(name);
      } else {
        Versions.exact(name);
      }
    }
    return names;
  }

  /** A kind of server, and its version, directory, image or source. */
  public static Map.Entry<String, String> build(String value) {
    int colon = value.indexOf(':');
    String kind = value.substring(0, Math.max(colon, 0));
    String which = value.substring(colon + 1);
    switch (which.isEmpty() ? "" : kind) {
      case "embedded" -> Versions.exact(which);
      case "installation" -> path(which);
      case "container" -> image(which);
      case "source" -> sourceAndPatches(which);
      default ->
          throw new SetupException(
              "A build is embedded:VERSION, installation:DIR, container:IMAGE or source:PATH+A.patch, as in embedded:18.6.");
    }
    return Map.entry(kind, which);
  }

  /**
   * The paths in {@code PATH+A.patch+B.patch}. A plus sign may also be part of a path that exists.
   */
  public static List<Path> sourceAndPatches(String value) {
    List<String> parts = List.of(value.split("\\+", -1));
    List<Path> paths = new ArrayList<>();
    int from = 0;
    while (from < parts.size()) {
      int to = parts.size();
      while (to > from && !exists(String.join("+", parts.subList(from, to)))) {
        to--;
      }
      if (to == from) {
        throw new SetupException(
            parts.get(from).isEmpty()
                ? "A plus sign stands between two paths, as in source:postgres+A.patch+B.patch."
                : "There is no %s at %s. Write source:PATH+A.patch+B.patch, where PATH is PostgreSQL's archive or tree."
                    .formatted(
                        from == 0 ? "source" : "patch", path(parts.get(from)).toAbsolutePath()));
      }
      paths.add(path(String.join("+", parts.subList(from, to))));
      from = to;
    }
    return paths;
  }

  private static boolean exists(String path) {
    return !path.isEmpty() && Files.exists(path(path));
  }

  public static boolean isUrl(String value) {
    return value.matches("https?://.*");
  }

  static void url(String value) {
    if (!isUrl(value)) {
      throw new SetupException("'" + value + "' is no URL. Start it with https://.");
    }
  }

  static void sizes(String value) {
    if (!value.equals("assumed") && !value.equals("actual") && !exists(value)) {
      throw new SetupException(
          "There is no file at "
              + path(value).toAbsolutePath()
              + ". Write assumed, actual, or the path of what export-sizes.sql printed.");
    }
  }

  static void pathOrUrl(String value) {
    if (!isUrl(value) && !exists(value)) {
      throw new SetupException(
          "There is no source at "
              + path(value).toAbsolutePath()
              + ". Name PostgreSQL's archive or tree, or the archive's URL.");
    }
  }

  /** Arguments for configure, split at spaces outside quotes. No shell sees them. */
  public static List<String> configureFlags(String value) {
    if (!WORD.matcher(value).replaceAll("").isBlank()) {
      throw new SetupException("A quote is not closed in " + value);
    }
    List<String> flags =
        WORD.matcher(value)
            .results()
            .map(word -> word.group().replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2"))
            .toList();
    for (String flag : flags) {
      if (flag.matches("--?((exec[-_])?prefix|\\w*dir|program-\\w+)(=.*)?")) {
        throw new SetupException(
            "planfacts decides where a build is installed. Leave out " + flag + ".");
      }
      if (flag.startsWith("CFLAGS=")) {
        throw new SetupException(
            "Give the compiler's flags in planfacts.cflags, not as " + flag + ".");
      }
      if (!flag.matches("--(enable|disable|with|without)-.+|[A-Z][A-Z0-9_]*=.*")) {
        throw new SetupException(
            "'"
                + flag
                + "' is not a flag of configure, such as --enable-cassert or CC=clang. The compiler's flags go in planfacts.cflags.");
      }
    }
    return flags;
  }

  public static void locale(String value) {
    String language = value.replaceFirst("[-_.@].*", "");
    if (!value.matches("[\\w.@-]+")
        || !(language.matches("C|POSIX|und")
            || List.of(Locale.getISOLanguages()).contains(language))) {
      throw new SetupException(
          "'" + value + "' is no locale. Give C, or one like en_US.UTF-8 or de-DE.");
    }
  }

  static void image(String value) {
    if (!value.matches("[A-Za-z0-9][A-Za-z0-9._/:@-]*")) {
      throw new SetupException("'" + value + "' is not an image name such as postgres:18.6.");
    }
  }

  static long number(String value, long least, long most) {
    if (value.matches("\\d{1,18}|\\d{1,3}([_,]\\d{3}){1,5}")) {
      long number = Long.parseLong(value.replaceAll("[_,]", ""));
      if (number >= least && number <= most) {
        return number;
      }
    }
    throw new SetupException(
        "'%s' is not a whole number from %s to %s."
            .formatted(value, Text.grouped(least), Text.grouped(most)));
  }

  /** A setting's name, the value that turns it off, and the value that turns it on. */
  public static List<String> toggle(String value) {
    List<String> parts = Arrays.stream(value.split("[=,]", -1)).map(String::strip).toList();
    if (!value.matches("[^=,]+=[^=,]+,[^=,]+")
        || parts.contains("")
        || !PARAMETER.matcher(parts.get(0).toLowerCase(Locale.ROOT)).matches()) {
      throw new SetupException(
          "'" + value + "' is not a name with two values, as in io_combine_limit=1,16.");
    }
    return parts;
  }

  /** A path; no shell expands the tilde in {@code -Dname=~/x}, so this does. */
  public static Path path(String value) {
    try {
      return value.startsWith("~/")
          ? Path.of(Environment.standard("user.home"), value.substring(2))
          : Path.of(value);
    } catch (InvalidPathException e) {
      throw new SetupException(
          "Java cannot use the path '%s' (%s). For accents, set LC_ALL=C.UTF-8."
              .formatted(value, e.getReason()));
    }
  }

  static Map<String, String> sessionSettings(String value) {
    return pairs(Arrays.stream(value.split(";")).filter(pair -> !pair.isBlank()).toList());
  }

  /** PostgreSQL settings, each written {@code name=value}; quotes around a value are dropped. */
  public static Map<String, String> pairs(List<String> pairs) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String pair : pairs) {
      int equals = pair.indexOf('=');
      String name = pair.substring(0, Math.max(equals, 0)).strip().toLowerCase(Locale.ROOT);
      if (!PARAMETER.matcher(name).matches()) {
        throw new SetupException(
            "'" + pair.strip() + "' is not name=value, as in work_mem=64MB;jit=off.");
      }
      settings.put(name, pair.substring(equals + 1).strip().replaceFirst("^'(.*)'$", "$1"));
    }
    return settings;
  }
}
