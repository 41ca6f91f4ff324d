package io.github.planfacts.suite.hooks;

import java.sql.Connection;
import java.sql.Types;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.internal.database.base.BaseDatabaseType;
import org.flywaydb.core.internal.database.base.Database;
import org.flywaydb.core.internal.jdbc.JdbcConnectionFactory;
import org.flywaydb.core.internal.jdbc.StatementInterceptor;
import org.flywaydb.core.internal.parser.Parser;
import org.flywaydb.core.internal.parser.ParsingContext;

/**
 * Tells Flyway, which finds this class as a service, the driver for the audit's URLs. Once it has a
 * connection, Flyway sees PostgreSQL and asks this class nothing more.
 */
public final class FlywayUrls extends BaseDatabaseType {
  @Override
  public String getName() {
    return "planfacts";
  }

  @Override
  public boolean handlesJDBCUrl(String url) {
    return url.startsWith("jdbc:planfacts:");
  }

  @Override
  public String getDriverClass(String url, ClassLoader classLoader) {
    return "io.github.planfacts.audit.AuditDriver";
  }

  @Override
  public boolean handlesDatabaseProductNameAndVersion(
      String name, String version, Connection connection) {
    return false;
  }

  @Override
  public int getNullType() {
    return Types.NULL;
  }

  @Override
  public Database<?> createDatabase(
      Configuration configuration,
      JdbcConnectionFactory factory,
      StatementInterceptor interceptor) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Parser createParser(
      Configuration configuration, ResourceProvider resources, ParsingContext context) {
    throw new UnsupportedOperationException();
  }
}
