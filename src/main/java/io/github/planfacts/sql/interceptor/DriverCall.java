package io.github.planfacts.sql.interceptor;

import org.jspecify.annotations.Nullable;

/** The application's own call of the driver. */
@FunctionalInterface
public interface DriverCall {
  @Nullable Object run() throws Throwable;
}
