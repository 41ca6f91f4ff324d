package io.github.planfacts.sql.capture;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

/** Makes proxies that can be cast to every interface that their target can. */
public final class Proxies {
  private final List<Class<?>> markers;
  private final Map<Class<?>, Class<?>[]> interfaces = new ConcurrentHashMap<>();

  /** Starts a COPY by making the call, and notes its text. */
  @FunctionalInterface
  public interface CopyWatcher {
    @Nullable Object start(String sql, DriverCall call) throws Throwable;
  }

  /** Each proxy also has the markers. */
  public Proxies(Class<?>... markers) {
    this.markers = List.of(markers);
  }

  public Object of(Object target, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        Proxies.class.getClassLoader(),
        interfaces.computeIfAbsent(target.getClass(), this::interfacesOf),
        handler);
  }

  /** A proxy whose one getter leads back to the proxy that made the target. */
  public Object leadingBack(Object target, String getter, Object maker) {
    return of(
        target,
        (self, method, arguments) -> {
          Object result = ConnectionProxy.forward(self, target, method, arguments);
          return result != null && method.getName().equals(getter) ? maker : result;
        });
  }

  /** Wraps a connection's metadata and its ways to COPY. Any other result is returned as it is. */
  public Object watchedResult(Object connection, String method, Object result, CopyWatcher copies)
      throws SQLException {
    return switch (method) {
      case "getMetaData" -> leadingBack(result, "getConnection", connection);
      case "getCopyAPI" ->
          connection instanceof BaseConnection base ? new CopyManager(base) : result;
      case "getQueryExecutor" -> of(result, copying(result, copies));
      default -> result;
    };
  }

  private static InvocationHandler copying(Object executor, CopyWatcher copies) {
    return (self, method, arguments) -> {
      DriverCall call = () -> ConnectionProxy.forward(self, executor, method, arguments);
      return method.getName().equals("startCopy") && arguments[0] instanceof String sql
          ? copies.start(sql, call)
          : call.run();
    };
  }

  /** The class whose code has called the connection that is on the stack, through any wrappers. */
  public static Class<?> callerOfTheConnection() {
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
                    .orElse(Proxies.class));
  }

  private Class<?>[] interfacesOf(Class<?> type) {
    return Stream.<Class<?>>concat(
            ClassUtils.getAllInterfaces(type).stream().filter(Proxies::canBeImplemented),
            markers.stream())
        .distinct()
        .toArray(Class<?>[]::new);
  }

  private static boolean canBeImplemented(Class<?> type) {
    try {
      return Modifier.isPublic(type.getModifiers())
          && !type.isSealed()
          && type == Class.forName(type.getName(), false, Proxies.class.getClassLoader());
    } catch (ClassNotFoundException invisible) {
      return false;
    }
  }
}
