package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.capture.ConnectionProxy;
import io.github.planfacts.sql.capture.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** Wraps a connection, so that its statements are noted once they have run. */
public final class RecordingConnection implements InvocationHandler {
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
    RecordingConnection handler = new RecordingConnection(target, origin, recorder);
    if (!isLoan) {
      handler.attach(false);
    }
    return (Connection) recorder.proxies().of(target, handler);
  }

  /** The connection inside a wrapper, for the data source that has to recognise it. */
  public static @Nullable Object unwrapped(@Nullable Object value) {
    return value instanceof Recorded
            && Proxy.isProxyClass(value.getClass())
            && Proxy.getInvocationHandler(value) instanceof RecordingConnection handler
        ? handler.target
        : value;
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
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    Object first = arguments == null ? null : arguments[0];
    if (name.equals("isWrapperFor") && first == Recorded.class) {
      return true;
    }
    RecordedSession known = session;
    if (known != null && (name.equals("close") || name.equals("abort"))) {
      return known.close(() -> ConnectionProxy.forward(proxy, target, method, arguments));
    }
    if (known != null && name.startsWith("execSQL") && first instanceof String sql) {
      return known.execute(
          List.of(RecordedSession.Sent.plain(sql)),
          () -> ConnectionProxy.forward(proxy, target, method, arguments));
    }
    Object result = ConnectionProxy.forward(proxy, target, method, arguments);
    if (!isAttached && NEED_THE_SERVER.contains(name)) {
      attach(true);
      known = session;
    }
    if (known == null) {
      return result;
    }
    known.called(name, first, result);
    return result == null ? null : watched((Connection) proxy, known, name, first, result);
  }

  /** Wraps each result through which a statement can reach the server. */
  private Object watched(
      Connection proxy, RecordedSession known, String method, @Nullable Object first, Object result)
      throws SQLException {
    Proxies proxies = recorder.proxies();
    return switch (method) {
      case "createStatement", "prepareStatement", "prepareCall" ->
          proxies.of(
              result,
              new RecordingStatement(
                  (Statement) result,
                  proxy,
                  known,
                  proxies,
                  first instanceof String sql ? sql : ""));
      case "unwrap", "getTargetConnection" ->
          result instanceof Connection inner ? watchedInner(inner, first, known) : result;
      default ->
          proxies.watchedResult(
              proxy,
              method,
              result,
              (sql, call) -> known.execute(List.of(RecordedSession.Sent.plain(sql)), call));
    };
  }

  /** A library unwraps to reach the driver's types, and may cast what it gets to a class. */
  private Connection watchedInner(Connection inner, @Nullable Object type, RecordedSession known) {
    CodeKind caller = recorder.callers().ofTheConnection();
    if (caller != CodeKind.APPLICATION && caller != CodeKind.TEST) {
      return inner;
    }
    if (type instanceof Class<?> wanted && !wanted.isInterface()) {
      if (caller == CodeKind.APPLICATION) {
        recorder.cannotSee(
            "the statements on an unwrapped " + wanted.getSimpleName(),
            "The audit cannot wrap a class. Unwrap to an interface, such as PGConnection or BaseConnection.");
      }
      return inner;
    }
    RecordingConnection handler = new RecordingConnection(inner, origin, recorder);
    handler.isAttached = true;
    handler.session = known;
    return (Connection) recorder.proxies().of(inner, handler);
  }
}
