package io.github.planfacts.internal.capture;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Wrapper;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;

/** Makes proxies that can be cast to every interface that their target can. */
public final class Proxies {
  private final List<Class<?>> markers;
  private final Map<Class<?>, Class<?>[]> interfaces = new ConcurrentHashMap<>();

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
