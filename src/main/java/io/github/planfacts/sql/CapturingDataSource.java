package io.github.planfacts.sql;

import io.github.planfacts.base.jdbc.PgDriver;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.sql.capture.Captured;
import io.github.planfacts.sql.capture.Recorder;
import io.github.planfacts.sql.interceptor.ConnectionInterceptor;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.logging.Logger;
import javax.sql.DataSource;

/**
 * A {@code DataSource} for the application under test, which can tell what a block of code ran
 * through it. Outside such a block it only passes calls on. It is safe to share between threads.
 *
 * <pre>{@code
 * Capture capture = dataSource.capture(() -> orders.findByCustomer(42));
 * assertThat(capture).hasStatements(1).looksUpByIndex("orders");
 * }</pre>
 */
public final class CapturingDataSource implements DataSource, Closeable {
  private final Recorder recorder = new Recorder();
  private final DataSource target;

  private CapturingDataSource(DataSource target) {
    this.target = target;
  }

  /** Wraps any source of pgjdbc's connections. Put it outside a pool, not inside. */
  public static CapturingDataSource wrap(DataSource target) {
    PgDriver.require();
    return target instanceof CapturingDataSource wrapped
        ? wrapped
        : new CapturingDataSource(target);
  }

  /**
   * Runs the action, and gives what this thread ran meanwhile. An unchecked exception passes on,
   * and any other becomes a set-up error. If the action hands work to other threads, use {@link
   * #captureAllThreads}: what they run is missing here, so assertions cannot tell.
   *
   * <p>A statement that fails is counted, and has no plan. A connection that was unwrapped before
   * the action is the driver's own, and is not captured.
   */
  public Capture capture(Action action) {
    return record(action, false);
  }

  /** The same for every thread, so no other test may use this source meanwhile. */
  public Capture captureAllThreads(Action action) {
    return record(action, true);
  }

  private Capture record(Action action, boolean allThreads) {
    Captured captured = recorder.during(action, allThreads, target);
    captured.blindSpots().forEach(CurrentTest.listener()::onNote);
    return new Capture(captured);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return ConnectionInterceptor.wrap(target.getConnection(), recorder, List.of());
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return ConnectionInterceptor.wrap(target.getConnection(user, password), recorder, List.of());
  }

  @Override
  public PrintWriter getLogWriter() throws SQLException {
    return target.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter writer) throws SQLException {
    target.setLogWriter(writer);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return target.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    target.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return target.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return type.isInstance(this) ? type.cast(this) : target.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || target.isWrapperFor(type);
  }

  /** Closes the wrapped source, if it can be closed. */
  @Override
  public void close() throws IOException {
    try {
      if (target instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
