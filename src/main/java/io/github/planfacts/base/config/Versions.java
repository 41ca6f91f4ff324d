package io.github.planfacts.base.config;

import io.github.planfacts.SetupException;
import java.util.Map;

/** The PostgreSQL versions that planfacts runs on. */
public final class Versions {
  public static final int OLDEST = 14;
  public static final int NEWEST = 19;

  /** The version of a story that names none. */
  public static final String DEFAULT = "18";

  private static final Map<String, String> PINNED =
      Map.of(
          "14", "14.25", "15", "15.20", "16", "16.14", "17", "17.12", "18", "18.6", "19", "19.0");

  private Versions() {}

  /** Whether two versions, such as 18 and 18.6, start with the same number. */
  public static boolean sameMajor(String one, String other) {
    return one.replaceFirst("\\D.*", "").equals(other.replaceFirst("\\D.*", ""));
  }

  /** An exact version as it is; a major version as the release pinned for it. */
  public static String exact(String version) {
    String pinned = PINNED.get(version.replaceFirst("\\.\\d{1,2}$", ""));
    if (pinned == null) {
      throw new SetupException(
          "'"
              + version
              + "' is not a supported PostgreSQL version. Use 14 to 19, or one like 18.6.");
    }
    return version.contains(".") ? version : pinned;
  }
}
