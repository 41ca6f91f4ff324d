package io.github.planfacts.internal.recording;

import io.github.planfacts.internal.capture.ConnectionProxy;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;

/** Makes proxies that can be cast to every interface that their target can. */
final class Proxies {
  private final Map<Class<?>, Class<?>[]> interfaces = new ConcurrentHashMap<>();

  Object of(Object target, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        Proxies.class.getClassLoader(),
        interfaces.computeIfAbsent(target.getClass(), Proxies::interfacesOf),
        handler);
  }

  /** A proxy whose one getter leads back to the proxy that made the target. */
  Object leadingBack(Object target, String getter, Object maker) {
    return of(
        target,
        (self, method, arguments) -> {
          Object result = ConnectionProxy.forward(self, target, method, arguments);
          return result != null && method.getName().equals(getter) ? maker : result;
        });
  }

  private static Class<?>[] interfacesOf(Class<?> type) {
    return Stream.<Class<?>>concat(
            ClassUtils.getAllInterfaces(type).stream().filter(Proxies::canBeImplemented),
            Stream.of(RecordingConnection.Recorded.class))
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
