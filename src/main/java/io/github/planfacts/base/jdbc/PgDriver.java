package io.github.planfacts.base.jdbc;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Environment;
import org.postgresql.Driver;

/** PostgreSQL's JDBC driver comes from the user's build, which may have an old one, or none. */
public final class PgDriver {
  private PgDriver() {}

  public static boolean isPresent() {
    return Environment.hasClass("org.postgresql.Driver");
  }

  /** Fails with the remedy, before the first use of the driver fails with a linkage error. */
  public static void require() {
    if (!isPresent()) {
      throw new SetupException(
          "planfacts needs PostgreSQL's JDBC driver. Add org.postgresql:postgresql, 42.3 or later, to the dependencies of your tests.");
    }
    Driver driver = new Driver();
    int major = driver.getMajorVersion();
    int minor = driver.getMinorVersion();
    if (major < 42 || (major == 42 && minor < 3)) {
      throw new SetupException(
          "planfacts needs version 42.3 or later of PostgreSQL's JDBC driver, but the tests have %s.%s. Raise the version of org.postgresql:postgresql."
              .formatted(major, minor));
    }
  }
}
