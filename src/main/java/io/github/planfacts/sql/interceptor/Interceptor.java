package io.github.planfacts.sql.interceptor;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;

/** Stands behind a proxy that can be cast to every interface that its target can. */
abstract class Interceptor<T> implements InvocationHandler {
  private static final ClassValue<Class<?>[]> INTERFACES =
      new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
          return ClassUtils.getAllInterfaces(type).stream()
              .filter(Interceptor::canBeImplemented)
              .toArray(Class<?>[]::new);
        }
      };

  final T target;

  Interceptor(T target) {
    this.target = target;
  }

  final Object proxy(Class<?>... markers) {
    Class<?>[] own = INTERFACES.get(target.getClass());
    return Proxy.newProxyInstance(
        Interceptor.class.getClassLoader(),
        markers.length == 0
            ? own
            : Stream.concat(Stream.of(own), Stream.of(markers)).distinct().toArray(Class<?>[]::new),
        this);
  }

  /** Makes the call on the target. A proxy equals only itself, as pools and ORMs expect. */
  final @Nullable Object forward(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    if (method.getDeclaringClass() == Object.class && arguments != null) {
      return proxy == arguments[0];
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** A proxy whose one getter leads back to the proxy that made the target. */
  static Object leadingBack(Object made, String getter, Object maker) {
    return new Interceptor<>(made) {
      @Override
      public @Nullable Object invoke(
          Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
        Object result = forward(proxy, method, arguments);
        return result != null && method.getName().equals(getter) ? maker : result;
      }
    }.proxy();
  }

  private static boolean canBeImplemented(Class<?> type) {
    try {
      return Modifier.isPublic(type.getModifiers())
          && !type.isSealed()
          && type == Class.forName(type.getName(), false, Interceptor.class.getClassLoader());
    } catch (ClassNotFoundException invisible) {
      return false;
    }
  }
}
