package io.github.planfacts.audit;

import io.github.planfacts.suite.hooks.JvmAudit;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC driver for {@code jdbc:planfacts:postgresql:} and {@code jdbc:planfacts:tc:} URLs,
 * through which {@code planfacts.audit} sees the statements of code outside Spring. With the audit
 * off it gives PostgreSQL's own connections. Name it only where a pool asks for a driver's class.
 */
public final class AuditDriver implements Driver {
  private static final String PREFIX = "jdbc:planfacts:";

  static {
    try {
      DriverManager.registerDriver(new AuditDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** For JDBC and for pools. */
  public AuditDriver() {}

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties properties)
      throws SQLException {
    return acceptsURL(url)
        ? JvmAudit.connect(plain(url), properties == null ? new Properties() : properties)
        : null;
  }

  private static String plain(String url) throws SQLException {
    if (!url.startsWith(PREFIX + "postgresql:") && !url.startsWith(PREFIX + "tc:")) {
      throw new SQLException(
          "The audit's URL begins with jdbc:planfacts:postgresql:, as in jdbc:planfacts:postgresql://localhost/shop, or with jdbc:planfacts:tc: for Testcontainers.",
          "08001");
    }
    return "jdbc:" + url.substring(PREFIX.length());
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties)
      throws SQLException {
    return DriverManager.getDriver(plain(url)).getPropertyInfo(plain(url), properties);
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getLogger("org.postgresql");
  }
}
