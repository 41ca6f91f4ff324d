package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.interceptor.Batch;
import io.github.planfacts.sql.interceptor.ConnectionInterceptor;
import io.github.planfacts.sql.interceptor.ConnectionListener;
import io.github.planfacts.sql.interceptor.DriverCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** Listens to a connection for the audit of a suite, once it has found the session behind it. */
public final class RecordingConnection implements ConnectionListener {
  /** Marks a wrapper, so that a connection below a pool is not recorded again above it. */
  public interface Recorded {}

  /** Where a connection came from. */
  @FunctionalInterface
  public interface Origin {
    RecordedDatabase databaseOf(BaseConnection physical) throws SQLException;
  }

  /** By now a lazy connection has found its database. Asking sooner could change its choice. */
  private static final Set<String> NEED_THE_SERVER =
      Set.of(
          "createStatement",
          "prepareStatement",
          "prepareCall",
          "setSchema",
          "setSavepoint",
          "getMetaData",
          "getTargetConnection",
          "unwrap");

  private final Connection target;
  private final Origin origin;
  private final SuiteRecorder recorder;
  private volatile boolean isAttached;
  private volatile @Nullable RecordedSession session;

  private RecordingConnection(Connection target, Origin origin, SuiteRecorder recorder) {
    this.target = target;
    this.origin = origin;
    this.recorder = recorder;
  }

  /**
   * Returns the connection as it is if it is recorded already.
   *
   * @param isLoan whether closing it may only give it back to a pool
   */
  public static Connection wrap(
      Connection target, Origin origin, SuiteRecorder recorder, boolean isLoan) {
    if (target instanceof Recorded) {
      return target;
    }
    RecordingConnection listener = new RecordingConnection(target, origin, recorder);
    if (!isLoan) {
      listener.attach(false);
    }
    return ConnectionInterceptor.wrap(target, listener, List.of(Recorded.class));
  }

  /** The connection inside a wrapper, for the data source that has to recognise it. */
  public static @Nullable Object unwrapped(@Nullable Object value) {
    return ConnectionInterceptor.unwrapped(value, Recorded.class);
  }

  /** It never throws, since the application must not notice the audit. */
  private void attach(boolean isLoan) {
    isAttached = true;
    try {
      if (target.isWrapperFor(Recorded.class)) {
        return;
      }
      if (target.isWrapperFor(BaseConnection.class)) {
        BaseConnection physical = target.unwrap(org.postgresql.jdbc.PgConnection.class);
        session = new RecordedSession(physical, origin.databaseOf(physical), recorder, isLoan);
      } else if ("PostgreSQL".equals(target.getMetaData().getDatabaseProductName())) {
        recorder.cannotSee(
            "the statements on a " + target.getClass().getSimpleName(),
            "This connection does not unwrap to one of PostgreSQL's JDBC driver. Start its URL with jdbc:planfacts:postgresql:.");
      }
    } catch (SQLException | RuntimeException | LinkageError e) {
      recorder.cannotSee(
          "the statements on a " + target.getClass().getSimpleName(),
          "Looking into the connection failed with " + e.getClass().getName() + ".");
    }
  }

  @Override
  public Attention attention() {
    return session == null ? Attention.NONE : Attention.LISTENING;
  }

  @Override
  public Batch newBatch() {
    return Objects.requireNonNull(session).newBatch();
  }

  /** A library unwraps to reach the driver's types, and may cast what it gets to a class. */
  @Override
  public boolean followsUnwrapped(Class<?> type) {
    CodeKind caller = recorder.callers().ofTheConnection();
    if (caller == CodeKind.APPLICATION && !type.isInterface()) {
      recorder.cannotSee(
          "the statements on an unwrapped " + type.getSimpleName(),
          "The audit cannot wrap a class. Unwrap to an interface, such as PGConnection, BaseConnection or PGStatement.");
    }
    return caller == CodeKind.APPLICATION || caller == CodeKind.TEST;
  }

  @Override
  public void called(String method, @Nullable Object argument, @Nullable Object result) {
    if (!isAttached && NEED_THE_SERVER.contains(method)) {
      attach(true);
    }
    RecordedSession known = session;
    if (known != null) {
      known.called(method, argument, result);
    }
  }

  @Override
  public @Nullable Object close(DriverCall closing) throws Throwable {
    RecordedSession known = session;
    return known == null ? closing.run() : known.close(closing);
  }
}
