package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Wraps a connection, so that its statements tell a {@link Recorder} when they are executed. */
public record ConnectionProxy(Connection target, Recorder recorder) implements InvocationHandler {
  public static Connection wrap(Connection target, Recorder recorder) {
    return (Connection) proxy(Connection.class, new ConnectionProxy(target, recorder));
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    Object result = forward(proxy, target, method, arguments);
    if (result instanceof Statement statement
        && Statement.class.isAssignableFrom(method.getReturnType())) {
      Optional<String> text =
          arguments != null && arguments[0] instanceof String sql
              ? Optional.of(sql)
              : Optional.empty();
      return proxy(
          method.getReturnType(),
          new StatementProxy(statement, (Connection) proxy, text, recorder));
    }
    return result == null || !recorder.isRecording()
        ? result
        : watched(proxy, method.getName(), arguments == null ? null : arguments[0], result);
  }

  /** Wraps each other result through which a statement can reach the server. */
  private Object watched(Object proxy, String method, @Nullable Object first, Object result)
      throws SQLException {
    Proxies proxies = recorder.proxies();
    if (method.equals("unwrap")) {
      return result instanceof Connection inner
              && first instanceof Class<?> type
              && type.isInterface()
              && !isCalledByUs()
          ? proxies.of(inner, new ConnectionProxy(inner, recorder))
          : result;
    }
    return proxies.watchedResult(
        proxy,
        method,
        result,
        (sql, call) -> {
          recorder.copies(Sql.of(sql));
          return call.run();
        });
  }

  /** Our own statements go to the driver's connection, where no capture sees them. */
  private static boolean isCalledByUs() {
    return Proxies.callerOfTheConnection()
        .getProtectionDomain()
        .equals(ConnectionProxy.class.getProtectionDomain());
  }

  /** Makes the call on the target. A proxy equals only itself, as pools and ORMs expect. */
  public static @Nullable Object forward(
      Object proxy, Object target, Method method, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (method.getDeclaringClass() == Object.class && arguments != null) {
      return proxy == arguments[0];
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        ConnectionProxy.class.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
