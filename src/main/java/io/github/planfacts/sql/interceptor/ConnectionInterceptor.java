package io.github.planfacts.sql.interceptor;

import io.github.planfacts.sql.interceptor.ConnectionListener.Attention;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

/** Wraps a connection, and each of its results through which a statement can reach the server. */
public final class ConnectionInterceptor extends Interceptor<Connection> {
  private final ConnectionListener listener;
  private final List<Class<?>> markers;

  private ConnectionInterceptor(
      Connection target, ConnectionListener listener, List<Class<?>> markers) {
    super(target);
    this.listener = listener;
    this.markers = markers;
  }

  /**
   * Gives a connection that does all that the target does, and tells the listener.
   *
   * @param markers interfaces without methods, by which {@code instanceof} and {@code isWrapperFor}
   *     can tell the wrapper
   */
  public static Connection wrap(
      Connection target, ConnectionListener listener, List<Class<?>> markers) {
    return (Connection)
        new ConnectionInterceptor(target, listener, markers)
            .proxy(markers.toArray(Class<?>[]::new));
  }

  /** The connection inside a wrapper that was given this marker. Any other value stays as it is. */
  public static @Nullable Object unwrapped(@Nullable Object value, Class<?> marker) {
    return value != null
            && Proxy.isProxyClass(value.getClass())
            && Proxy.getInvocationHandler(value) instanceof ConnectionInterceptor interceptor
            && interceptor.markers.contains(marker)
        ? interceptor.target
        : value;
  }

  /** The class whose code has called the connection that is on the stack, through any wrappers. */
  public static Class<?> caller() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            stack ->
                stack
                    .<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                    .dropWhile(type -> !Wrapper.class.isAssignableFrom(type))
                    .filter(
                        type ->
                            !Wrapper.class.isAssignableFrom(type)
                                && !InvocationHandler.class.isAssignableFrom(type))
                    .findFirst()
                    .orElse(ConnectionInterceptor.class));
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    Object first = arguments == null ? null : arguments[0];
    if (name.equals("isWrapperFor") && first != null && markers.contains(first)) {
      return true;
    }
    if (name.equals("close") || name.equals("abort")) {
      return listener.close(() -> forward(proxy, method, arguments));
    }
    if (name.startsWith("execSQL") && first instanceof String sql) {
      return sendWithoutStatement(sql, () -> forward(proxy, method, arguments));
    }
    Object result = forward(proxy, method, arguments);
    listener.called(name, first, result);
    return result == null || listener.attention() == Attention.NONE
        ? result
        : followed((Connection) proxy, method, first, result);
  }

  private Object followed(Connection proxy, Method method, @Nullable Object first, Object result)
      throws SQLException {
    if (Statement.class.isAssignableFrom(method.getReturnType())) {
      String prepared = first instanceof String sql ? sql : null;
      return new StatementInterceptor((Statement) result, proxy, prepared, listener).proxy();
    }
    return switch (method.getName()) {
      case "unwrap", "getTargetConnection" -> {
        Class<?> type = first instanceof Class<?> wanted ? wanted : Connection.class;
        yield result instanceof Connection inner
                && listener.followsUnwrapped(type)
                && type.isInterface()
            ? wrap(inner, listener, markers)
            : result;
      }
      case "getMetaData" -> leadingBack(result, "getConnection", proxy);
      case "getCopyAPI" -> proxy instanceof BaseConnection base ? new CopyManager(base) : result;
      case "getQueryExecutor" -> new CopyInterceptor(result).proxy();
      default -> result;
    };
  }

  private @Nullable Object sendWithoutStatement(String sql, DriverCall call) throws Throwable {
    if (listener.attention() != Attention.LISTENING) {
      return call.run();
    }
    Batch batch = listener.newBatch();
    batch.addPlain(sql);
    return batch.send(Optional.empty(), call);
  }

  /** Each of the driver's ways to COPY starts at the connection's executor. */
  private final class CopyInterceptor extends Interceptor<Object> {
    CopyInterceptor(Object executor) {
      super(executor);
    }

    @Override
    public @Nullable Object invoke(
        Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
      return method.getName().equals("startCopy")
              && arguments != null
              && arguments[0] instanceof String sql
          ? sendWithoutStatement(sql, () -> forward(proxy, method, arguments))
          : forward(proxy, method, arguments);
    }
  }
}
