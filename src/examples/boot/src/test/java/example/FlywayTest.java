package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.flywaydb.core.internal.jdbc.DriverDataSource;
import org.junit.jupiter.api.Test;

/** Every version of Flyway loads the plugin in planfacts' jar. This opens no connection. */
class FlywayTest {
  @Test
  void findsTheDriverForTheAuditsUrl() {
    DriverDataSource source =
        new DriverDataSource(
            getClass().getClassLoader(), null, "jdbc:planfacts:postgresql:shop", "shop", "");

    assertThat(source.getDriver().getClass().getSimpleName()).isEqualTo("AuditDriver");
  }
}
