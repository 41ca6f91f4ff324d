package io.github.planfacts.suite.hooks;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.PgDriver;
import io.github.planfacts.suite.judging.SuiteAudit;
import io.github.planfacts.suite.recording.Login;
import io.github.planfacts.suite.recording.RecordedDatabase;
import io.github.planfacts.suite.recording.RecordingConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The one audit of this JVM, which the launcher, the driver and Spring's contexts share. */
public final class JvmAudit {
  /** JUnit, JDBC and Spring each make their own hook, and pass it nothing. */
  private static final AtomicReference<@Nullable JvmAudit> STARTED = new AtomicReference<>();

  private final SuiteAudit audit;
  private final TestTally tally = new TestTally();
  private int openSessions;

  private JvmAudit(Configuration configuration) {
    // A report on a whole build also visits the modules that use no PostgreSQL.
    if (PgDriver.isPresent() || !configuration.audit().equals("report")) {
      PgDriver.require();
    }
    this.audit = new SuiteAudit(configuration);
  }

  static boolean isWanted() {
    return !Configuration.read().audit().equals("off");
  }

  /** Called when a launcher's session opens. A test may open another inside it. */
  static synchronized JvmAudit enter() {
    JvmAudit current =
        Objects.requireNonNullElseGet(
            STARTED.get(), () -> new JvmAudit(Configuration.readChecked()));
    STARTED.set(current);
    current.openSessions++;
    return current;
  }

  /** Returns whether that was the outermost session. */
  boolean leave() {
    synchronized (JvmAudit.class) {
      return --openSessions == 0;
    }
  }

  /**
   * It is empty if the audit is off, or if there is no driver whose statements it could record.
   *
   * @throws SetupException if it is on, and nothing would ever give its verdict
   */
  static Optional<SuiteAudit> running() {
    JvmAudit current = STARTED.get();
    if (current != null) {
      return PgDriver.isPresent() ? Optional.of(current.audit) : Optional.empty();
    }
    if (isWanted()) {
      throw new SetupException(
          "planfacts.audit is set, but JUnit did not start the audit. Give the setting on the command line, and run the tests with JUnit 5.8 or later,"
              + " and under Maven with Surefire 2.22.2 or later. For JUnit 4 tests, add org.junit.vintage:junit-vintage-engine.");
    }
    return Optional.empty();
  }

  /** Opens a connection, which is recorded if the audit is on. */
  public static Connection connect(String url, Properties given) throws SQLException {
    if (!PgDriver.isPresent()) {
      PgDriver.require();
    }
    Optional<SuiteAudit> audit = running();
    Connection connection =
        url.startsWith("jdbc:tc:")
            ? DriverManager.getConnection(url, given)
            : Objects.requireNonNull(new org.postgresql.Driver().connect(url, given));
    if (audit.isEmpty()) {
      return connection;
    }
    return RecordingConnection.wrap(
        connection,
        physical ->
            new RecordedDatabase(
                Login.of(physical, url, Login.texts(given), List.of()), login -> Optional.empty()),
        audit.get().recorder(),
        false);
  }

  SuiteAudit audit() {
    return audit;
  }

  TestTally tally() {
    return tally;
  }
}
