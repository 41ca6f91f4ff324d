package io.github.planfacts.sql;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;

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
  private final CaptureListener listener = new CaptureListener();
  private final ProxyDataSource proxy;

  private CapturingDataSource(DataSource target) {
    this.proxy = ProxyDataSourceBuilder.create(target).listener(listener).build();
  }

  /** Wraps any source of pgjdbc's connections. Put it outside a pool, not inside. */
  public static CapturingDataSource wrap(DataSource target) {
    return target instanceof CapturingDataSource wrapped
        ? wrapped
        : new CapturingDataSource(target);
  }

  /**
   * Runs the action, and gives what this thread ran meanwhile. An unchecked exception passes on,
   * and any other becomes a set-up error.
   */
  public Capture capture(Action action) {
    Thread caller = Thread.currentThread();
    return listener.during(action, caller::equals);
  }

  /** The same for every thread, so no other test may use this source meanwhile. */
  public Capture captureAllThreads(Action action) {
    return listener.during(action, thread -> true);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return proxy.getConnection();
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return proxy.getConnection(user, password);
  }

  @Override
  public PrintWriter getLogWriter() throws SQLException {
    return proxy.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter writer) throws SQLException {
    proxy.setLogWriter(writer);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return proxy.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    proxy.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return proxy.getDataSource().getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return type.isInstance(this) ? type.cast(this) : proxy.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || proxy.isWrapperFor(type);
  }

  /** Closes the wrapped source, if it can be closed. */
  @Override
  public void close() throws IOException {
    proxy.close();
  }
}
